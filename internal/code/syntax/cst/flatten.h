#include <stdbool.h>
#include <stdint.h>

// The part of tree-sitter's API that is used here. The Go module links it but does not export its header.
typedef struct TSLanguage TSLanguage;
uint32_t ts_language_symbol_count(const TSLanguage *);
uint32_t ts_language_field_count(const TSLanguage *);
const char *ts_language_symbol_name(const TSLanguage *, uint16_t);
const char *ts_language_field_name_for_id(const TSLanguage *, uint16_t);
unsigned ts_language_symbol_type(const TSLanguage *, uint16_t);

typedef struct {
  uint16_t symbol, field;
  uint32_t start, end, next;
} cst_record;

const TSLanguage *cst_language(uint8_t grammar);

// cst_flatten parses source and returns its nodes, which stay valid until the next call.
// The count is zero for a tree that is too deep or too large.
cst_record *cst_flatten(uint8_t grammar, const char *source, uint32_t length, uint32_t *count);

// cst_release frees the last tree. That is slow, so it is done once the reply is sent.
void cst_release(void);
