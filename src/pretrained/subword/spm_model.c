/* The format is the protocol buffer ModelProto, of SentencePiece's sentencepiece_model.proto. */
#include "pretrained/subword/spm_model.h"

#include <string.h>

#include "base/error.h"

enum {
    VARINT = 0,
    FIXED_64 = 1,
    BYTES = 2,
    FIXED_32 = 5
};

/* A field's number and its type. */
enum {
    MODEL_PIECE = 1 << 3 | BYTES,
    MODEL_TRAINER = 2 << 3 | BYTES,
    MODEL_NORMALISER = 3 << 3 | BYTES,
    PIECE_TEXT = 1 << 3 | BYTES,
    PIECE_SCORE = 2 << 3 | FIXED_32,
    PIECE_TYPE = 3 << 3 | VARINT,
    TRAINER_MODEL_TYPE = 3 << 3 | VARINT,
    NORMALISER_MAP = 2 << 3 | BYTES
};

#define UNIGRAM_MODEL 1
#define UNKNOWN_PIECE 2
#define CONTROL_PIECE 3

typedef struct {
    uint64_t tag, number;
    slice bytes;
} field;

static bool take_varint(uint64_t *out, slice *rest)
{
    *out = 0;
    for (unsigned shift = 0; shift < 64 && rest->n > 0; shift += 7) {
        uint8_t byte = (uint8_t)slice_cut(rest, 1).at[0];
        *out |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool take_field(field *out, slice *rest)
{
    *out = (field){.bytes = slice_of("")};
    if (!take_varint(&out->tag, rest))
        return false;
    uint64_t type = out->tag & 7, length = type == FIXED_32 ? 4 : 8;
    if (type == VARINT)
        return take_varint(&out->number, rest);
    bool has_length =
        type == FIXED_32 || type == FIXED_64 || (type == BYTES && take_varint(&length, rest));
    if (!has_length || length > rest->n)
        return false;
    out->bytes = slice_cut(rest, length);
    return true;
}

/* `out->tag` is 0 where the message has no such field. False where it is damaged. */
static bool find_field(field *out, slice message, uint64_t tag)
{
    *out = (field){.bytes = slice_of("")};
    for (field f; message.n > 0;) {
        if (!take_field(&f, &message))
            return false;
        if (f.tag == tag)
            *out = f;
    }
    return true;
}

static hld_status fail_format(const part_file *file, hld_error *err)
{
    return fail_part_damaged(err, file, "it is cut short or is not a SentencePiece model");
}

static hld_status read_piece(unigram *u, control_pieces *controls, slice message,
                             const part_file *file, hld_error *err)
{
    field text, score, type;
    if (!find_field(&text, message, PIECE_TEXT) || !find_field(&score, message, PIECE_SCORE) ||
        !find_field(&type, message, PIECE_TYPE))
        return fail_format(file, err);
    float value = 0;
    memcpy(&value, score.bytes.at, score.bytes.n);
    if (type.number == UNKNOWN_PIECE)
        u->unknown_id = (uint32_t)u->scores.n;
    if (type.number == CONTROL_PIECE && !array_push(controls, text.bytes))
        return fail_memory(err);
    return unigram_add(u, text.bytes, value, file, err);
}

hld_status spm_model_read(unigram *out, control_pieces *controls, const part_file *file,
                          hld_error *err)
{
    field trainer, normaliser, type, map, f;
    if (!find_field(&trainer, file->bytes, MODEL_TRAINER) ||
        !find_field(&normaliser, file->bytes, MODEL_NORMALISER) || normaliser.tag == 0 ||
        !find_field(&type, trainer.bytes, TRAINER_MODEL_TYPE) ||
        !find_field(&map, normaliser.bytes, NORMALISER_MAP))
        return fail_format(file, err);
    if (type.tag != 0 && type.number != UNIGRAM_MODEL)
        return fail_part_unsupported(err, file, file->example, "it is not a unigram model");
    if (map.bytes.n > 0)
        TRY(character_map_read(&out->map, map.bytes, file, err));
    out->unknown_id = UINT32_MAX;
    for (slice rest = file->bytes; take_field(&f, &rest);)
        if (f.tag == MODEL_PIECE)
            TRY(read_piece(out, controls, f.bytes, file, err));
    if (out->unknown_id == UINT32_MAX)
        return fail_part_damaged(err, file, "it lacks the unknown token");
    return HLD_OK;
}
