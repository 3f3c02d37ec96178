#include "pretrained/spacy/parser.h"

#include "pretrained/dense/lanes.h"

#define RECENT_WORDS ((size_t)2 * PAGE_WORDS)

static size_t term_size(const dependency_parser *parser)
{
    return parser->n_pieces * parser->n_hidden;
}

static hld_status read_hidden(dependency_parser *parser, const network *net,
                              matrix_precision precision)
{
    spacy_folder *f = net->folder;
    const layer_name layer = {"precomputable_affine", 0};
    size_t shape[4] = {};
    float *values = nullptr, *bias = nullptr, *absent = nullptr;
    TRY(network_tensor(&values, shape, 4, net, layer, "W"));
    size_t n_hidden = parser->n_hidden = shape[1], n_pieces = parser->n_pieces = shape[2];
    size_t n_in = parser->n_in = shape[3], size = term_size(parser);
    if (shape[0] != N_FEATURES)
        return fail_unsupported(f, "its parser looks at %zu words, not %d", shape[0], N_FEATURES);
    if (n_hidden > MAX_WIDTH || n_in > MAX_WIDTH || n_pieces > MAX_PIECES)
        return fail_unsupported(f, "its parser is too wide");
    TRY(network_tensor(&bias, shape + 1, 2, net, layer, "b"));
    TRY(network_tensor(&absent, (size_t[]){1, N_FEATURES, n_hidden, n_pieces}, 4, net, layer,
                       "pad"));
    TRY(separate_pieces(&values, f, N_FEATURES, n_hidden, n_pieces, n_in));
    TRY(separate_pieces(&absent, f, N_FEATURES, n_hidden, n_pieces, 1));
    TRY(separate_pieces(&bias, f, 1, n_hidden, n_pieces, 1));
    parser->absent = floats_copy(absent, N_FEATURES * size);
    parser->bias = floats_copy(bias, size);
    bool fits = parser->absent && parser->bias;
    for (size_t i = 0; i < N_FEATURES && fits; i++)
        fits = vector_weights_init(&parser->term[i], values + i * size * n_in, nullptr, size, n_in);
    if (!fits)
        return fail_memory(f->err);
    return fixed_matrix_new(&parser->terms, values, nullptr, N_FEATURES * size, n_in, precision,
                            f->err);
}

static hld_status read_linear(float **values, float **bias, const network *net, size_t nth,
                              size_t n_out, size_t n_in)
{
    size_t shape[] = {n_out, n_in};
    TRY(network_tensor(values, shape, 2, net, (layer_name){"linear", nth}, "W"));
    return network_tensor(bias, shape, 1, net, (layer_name){"linear", nth}, "b");
}

hld_status parser_read(dependency_parser *parser, label_names *names, spacy_folder *f, size_t width,
                       matrix_precision precision)
{
    static const char *const known[] = {"parser_model", "tok2vec-listener",     "list2array",
                                        "linear",       "precomputable_affine", nullptr};
    json_object *settings = nullptr;
    size_t beam_width = 0;
    TRY(folder_read_json(&settings, f, "parser/cfg"));
    if (!json_count(&beam_width, json_member(settings, "beam_width"), 1))
        return fail_unsupported(f, "its parser is not a greedy one");
    TRY(moves_read(&parser->moves, names, f));
    network net;
    TRY(network_read(&net, f, "parser/model", known));
    TRY(read_hidden(parser, &net, precision));
    /* Nodes are listed breadth first, so the output layer comes before the input layer. */
    float *values = nullptr, *bias = nullptr;
    TRY(read_linear(&values, &bias, &net, 0, parser->moves.all.n, parser->n_hidden));
    if (!vector_weights_init(&parser->output, values, bias, parser->moves.all.n, parser->n_hidden))
        return fail_memory(f->err);
    TRY(read_linear(&values, &bias, &net, 1, parser->n_in, width));
    return fixed_matrix_new(&parser->narrow, values, bias, parser->n_in, width, PRECISION_FP32,
                            f->err);
}

void parser_free(dependency_parser *parser)
{
    free(parser->moves.all.at);
    fixed_matrix_free(parser->narrow);
    fixed_matrix_free(parser->terms);
    for (size_t i = 0; i < N_FEATURES; i++)
        free(parser->term[i].panels);
    free(parser->absent);
    free(parser->bias);
    free(parser->output.panels);
}

bool parser_state_init(parser_state *s, const dependency_parser *parser, multiplier *m,
                       vector_source source, void *context)
{
    *s = (parser_state){.parser = parser,
                        .multiplier = m,
                        .source = source,
                        .context = context,
                        .recent = floats_new(RECENT_WORDS * N_FEATURES * term_size(parser)),
                        .older = floats_new(N_FEATURES * parser->term[0].n_out),
                        .hidden = floats_new(parser->n_hidden),
                        .scores = floats_new(parser->output.n_out)};
    return s->recent && s->older && s->hidden && s->scores;
}

void parser_state_free(parser_state *s)
{
    parse_state_free(&s->parse);
    free(s->recent);
    free(s->older);
    free(s->hidden);
    free(s->scores);
}

static float *recent_term(const parser_state *s, size_t word, size_t role)
{
    return s->recent + (word % RECENT_WORDS * N_FEATURES + role) * term_size(s->parser);
}

static hld_status compute_page(parser_state *s, hld_error *err)
{
    size_t first = s->n_computed;
    const float *vectors = nullptr;
    TRY(s->source(&vectors, s->context, first, err));
    s->n_computed += PAGE_WORDS;
    return matrix_multiply(recent_term(s, first, 0), s->multiplier, s->parser->terms, vectors,
                           MIN(PAGE_WORDS, s->parse.n - first), err);
}

static hld_status older_term(const float **out, parser_state *s, uint32_t word, size_t role,
                             hld_error *err)
{
    float *term = s->older + role * s->parser->term[role].n_out;
    if (s->older_words[role] != word) {
        const float *vector = nullptr;
        TRY(s->source(&vector, s->context, word, err));
        vector_multiply(term, &s->parser->term[role], vector);
        s->older_words[role] = word;
    }
    *out = term;
    return HLD_OK;
}

INLINE float sum_terms(const float *const *t, const float *bias, size_t i)
{
    return ((t[0][i] + t[1][i]) + (t[2][i] + t[3][i])) +
           ((t[4][i] + t[5][i]) + (t[6][i] + t[7][i])) + bias[i];
}

/* hidden: [n_hidden], terms: N_FEATURES of [n_pieces][n_hidden] */
WIDE static void activate(float *restrict hidden, const float *const *restrict terms,
                          const dependency_parser *parser)
{
    const size_t n = parser->n_hidden;
    const float *bias = parser->bias;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        hidden[i] = sum_terms(terms, bias, i);
    for (size_t piece = 1; piece < parser->n_pieces; piece++) {
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            float sum = sum_terms(terms, bias, piece * n + i);
            hidden[i] = MAX(hidden[i], sum);
        }
    }
}

static hld_status score_moves(parser_state *s, const uint32_t *words, hld_error *err)
{
    const float *terms[N_FEATURES];
    for (size_t role = 0; role < N_FEATURES; role++) {
        if (words[role] == NO_WORD)
            terms[role] = s->parser->absent + role * term_size(s->parser);
        else if (words[role] + RECENT_WORDS >= s->n_computed)
            terms[role] = recent_term(s, words[role], role);
        else
            TRY(older_term(&terms[role], s, words[role], role, err));
    }
    activate(s->hidden, terms, s->parser);
    vector_multiply(s->scores, &s->parser->output, s->hidden);
    return HLD_OK;
}

static size_t best_valid_move(const move_set *moves, const float *scores, unsigned valid)
{
    size_t best = SIZE_MAX;
    for (move_kind kind = 0; kind < N_MOVE_KINDS; kind++) {
        size_t first = moves->first[kind];
        while (valid >> kind & 1) /* Valid kinds in a row are searched together. */
            kind++;
        if (moves->first[kind] == first)
            continue;
        size_t move = first + best_score(scores + first, moves->first[kind] - first);
        if (best == SIZE_MAX || scores[move] > scores[best])
            best = move;
    }
    return best;
}

hld_status parser_run(parser_state *s, spacy_token *tokens, size_t n, hld_error *err)
{
    const move_set *moves = &s->parser->moves;
    if (!parse_start(&s->parse, moves, tokens, n))
        return fail_memory(err);
    s->n_computed = 0;
    for (size_t role = 0; role < N_FEATURES; role++)
        s->older_words[role] = NO_WORD;
    for (unsigned valid; (valid = valid_moves(&s->parse)) != 0;) {
        /* No word in view is later than the buffer's second. */
        if (s->n_computed < MIN(s->parse.front + 2, n))
            TRY(compute_page(s, err));
        uint32_t words[N_FEATURES];
        parse_features(words, &s->parse);
        TRY(score_moves(s, words, err));
        apply_move(&s->parse, moves->all.at[best_valid_move(moves, s->scores, valid)]);
    }
    return HLD_OK;
}
