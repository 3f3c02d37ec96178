#include "pretrained/boosting/booster.h"

#include <math.h>
#include <xgboost/c_api.h>

#include "base/error.h"
#include "base/numbers.h"
#include "pretrained/hub/json.h"

const setting_range setting_ranges[N_SETTINGS] = {
    [N_ESTIMATORS] = {"n_estimators", 400, 1200, .whole = true},
    [LEARNING_RATE] = {"learning_rate", 1e-3, 0.15, .logarithmic = true},
    [MAX_DEPTH] = {"max_depth", 4, 10, .whole = true},
    [MIN_CHILD_WEIGHT] = {"min_child_weight", 0.1, 8, .logarithmic = true},
    [SUBSAMPLE] = {"subsample", 0.6, 1, .whole = false},
    [COLSAMPLE_BYTREE] = {"colsample_bytree", 0.6, 1, .whole = false}};

struct booster {
    BoosterHandle handle;
    DMatrixHandle fitted, held_out;
};

static hld_status check(int result, hld_error *err)
{
    if (result == 0)
        return HLD_OK;
    slice trace = slice_of(XGBGetLastError()), cause = slice_take(&trace, '\n');
    return fail(err, HLD_ERR_INPUT, "XGBoost failed: %.*s", (int)cause.n, cause.at);
}

static hld_status copy_table(DMatrixHandle *out, const feature_table *table, hld_error *err)
{
    size_t n = table->labels.n;
    TRY(check(XGDMatrixCreateFromMat_omp(table->features.at, n, table->n_levels, NAN, out, 1),
              err));
    TRY(check(XGDMatrixSetFloatInfo(*out, "label", table->labels.at, n), err));
    return check(XGDMatrixSetFloatInfo(*out, "weight", table->weights.at, n), err);
}

static hld_status set_number(booster *b, const char *name, double value, bool whole, hld_error *err)
{
    buffer text = {};
    if (whole)
        buffer_add_count(&text, (size_t)value);
    else
        buffer_add_exact(&text, value);
    hld_status status = check(XGBoosterSetParam(b->handle, name, buffer_string(&text)), err);
    buffer_free(&text);
    return status;
}

static hld_status configure(booster *b, const tree_settings *settings, uint64_t seed,
                            hld_error *err)
{
    /* The defaults of the last two differ between XGBoost's releases. */
    static const char *const fixed[][2] = {{"objective", "binary:logistic"},
                                           {"nthread", "1"},
                                           {"verbosity", "0"},
                                           {"tree_method", "hist"},
                                           {"base_score", "0.5"}};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        TRY(check(XGBoosterSetParam(b->handle, fixed[i][0], fixed[i][1]), err));
    for (size_t i = N_ESTIMATORS + 1; i < N_SETTINGS; i++)
        TRY(set_number(b, setting_ranges[i].name, settings->at[i], setting_ranges[i].whole, err));
    return set_number(b, "seed", (double)(seed % INT32_MAX), true, err);
}

hld_status booster_fit(booster **out, const feature_table *fitted, const feature_table *held_out,
                       const tree_settings *settings, uint64_t seed, hld_error *err)
{
    booster *b = calloc(1, sizeof *b);
    hld_status status = b ? copy_table(&b->fitted, fitted, err) : fail_memory(err);
    if (status == HLD_OK)
        status = copy_table(&b->held_out, held_out, err);
    if (status == HLD_OK)
        status = check(XGBoosterCreate(&b->fitted, 1, &b->handle), err);
    if (status == HLD_OK)
        status = configure(b, settings, seed, err);
    for (int tree = 0; status == HLD_OK && tree < (int)settings->at[N_ESTIMATORS]; tree++)
        status = check(XGBoosterUpdateOneIter(b->handle, tree, b->fitted), err);
    if (status != HLD_OK)
        booster_free(b);
    *out = status == HLD_OK ? b : nullptr;
    return status;
}

void booster_free(booster *b)
{
    if (!b)
        return;
    if (b->handle)
        XGBoosterFree(b->handle);
    if (b->fitted)
        XGDMatrixFree(b->fitted);
    if (b->held_out)
        XGDMatrixFree(b->held_out);
    free(b);
}

hld_status booster_margins(const float **out, booster *b, hld_error *err)
{
    static const char margins[] = "{\"type\": 1, \"training\": false, \"iteration_begin\": 0, "
                                  "\"iteration_end\": 0, \"strict_shape\": false}";
    const bst_ulong *shape;
    bst_ulong rank;
    return check(XGBoosterPredictFromDMatrix(b->handle, b->held_out, margins, &shape, &rank, out),
                 err);
}

typedef struct {
    json_object *json;
} dumped_node;

typedef ARRAY(dumped_node) node_queue;

/* Breadth first, which puts a node's children side by side. False when out of memory. */
static bool add_tree(flat_trees *out, node_queue *queue, json_object *root)
{
    size_t first = out->links.n;
    queue->n = 0;
    if (!root || !array_push(&out->roots, (uint32_t)first) ||
        !array_push(queue, (dumped_node){root}))
        return false;
    for (size_t i = 0; i < queue->n; i++) {
        json_object *node = queue->at[i].json, *children = json_member(node, "children");
        uint32_t link = 0;
        if (children) {
            uint32_t level =
                (uint32_t)(json_text(json_member(node, "split")).at[1] - '0'); /* "f2" */
            link = (uint32_t)(first + queue->n) << LINK_LEVEL_BITS | level;
            if (!array_push(queue, (dumped_node){json_item(children, 0)}) ||
                !array_push(queue, (dumped_node){json_item(children, 1)}))
                return false;
        }
        double value =
            json_object_get_double(json_member(node, children ? "split_condition" : "leaf"));
        if (!array_push(&out->links, link) || !array_push(&out->values, (float)value))
            return false;
    }
    return true;
}

hld_status booster_flatten(flat_trees *out, booster *b, hld_error *err)
{
    const char **dumps;
    bst_ulong n_trees;
    TRY(check(XGBoosterDumpModelEx(b->handle, "", 0, "json", &n_trees, &dumps), err));
    node_queue queue = {};
    bool ok = true;
    for (size_t tree = 0; ok && tree < n_trees; tree++) {
        json_object *root = json_from(slice_of(dumps[tree]));
        ok = add_tree(out, &queue, root);
        json_object_put(root);
    }
    free(queue.at);
    return ok ? HLD_OK : fail_memory(err);
}

forest as_forest(const flat_trees *trees)
{
    return (forest){trees->roots.at, trees->links.at, trees->values.at, trees->roots.n,
                    trees->links.n};
}

void flat_trees_free(flat_trees *trees)
{
    free(trees->roots.at);
    free(trees->links.at);
    free(trees->values.at);
    *trees = (flat_trees){};
}
