//go:build cgo

// Walking a tree from Go costs several cgo calls a node, which is more than parsing it.

#include "flatten.h"

#include <stdlib.h>

typedef struct TSParser TSParser;
typedef struct TSTree TSTree;
typedef struct {
  uint32_t context[4];
  const void *id;
  const TSTree *tree;
} TSNode;
typedef struct {
  const void *tree;
  const void *id;
  uint32_t context[3];
} TSTreeCursor;

TSParser *ts_parser_new(void);
bool ts_parser_set_language(TSParser *, const TSLanguage *);
TSTree *ts_parser_parse_string(TSParser *, const TSTree *, const char *, uint32_t);
void ts_tree_delete(TSTree *);
TSNode ts_tree_root_node(const TSTree *);
uint32_t ts_node_descendant_count(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
bool ts_node_is_missing(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

typedef const TSLanguage *grammar_fn(void);
grammar_fn tree_sitter_rust, tree_sitter_java, tree_sitter_python, tree_sitter_javascript,
    tree_sitter_typescript, tree_sitter_tsx, tree_sitter_c, tree_sitter_cpp;

// MAX_DEPTH keeps the recursive walks in Go well within their stack.
enum { MAX_DEPTH = 3000, MAX_NODES = 1 << 23, MISSING_FLAG = 0x8000 };

static TSParser *parser;
static TSTree *tree;
static cst_record *records;

const TSLanguage *cst_language(uint8_t grammar) {
  static grammar_fn *const table[] = {
      tree_sitter_rust,       tree_sitter_java, tree_sitter_python, tree_sitter_javascript,
      tree_sitter_typescript, tree_sitter_tsx,  tree_sitter_c,      tree_sitter_cpp,
  };
  return table[grammar]();
}

static uint32_t walk(TSTreeCursor *cursor, uint32_t capacity) {
  static uint32_t open[MAX_DEPTH];
  uint32_t count = 0, depth = 0;
  while (count < capacity && depth < MAX_DEPTH) {
    TSNode node = ts_tree_cursor_current_node(cursor);
    open[depth] = count;
    records[count++] = (cst_record){
        .symbol = ts_node_symbol(node),
        .field = ts_tree_cursor_current_field_id(cursor) | (ts_node_is_missing(node) ? MISSING_FLAG : 0),
        .start = ts_node_start_byte(node),
        .end = ts_node_end_byte(node),
    };
    if (ts_tree_cursor_goto_first_child(cursor)) {
      depth++;
      continue;
    }
    for (records[open[depth]].next = count; !ts_tree_cursor_goto_next_sibling(cursor);) {
      if (!ts_tree_cursor_goto_parent(cursor)) return count;
      records[open[--depth]].next = count;
    }
  }
  return 0;
}

cst_record *cst_flatten(uint8_t grammar, const char *source, uint32_t length, uint32_t *count) {
  *count = 0;
  if (!parser) parser = ts_parser_new();
  if (!ts_parser_set_language(parser, cst_language(grammar))) return NULL;
  if (!(tree = ts_parser_parse_string(parser, NULL, source, length))) return NULL;

  TSNode root = ts_tree_root_node(tree);
  uint32_t capacity = ts_node_descendant_count(root);
  if (capacity > MAX_NODES || !(records = malloc(capacity * sizeof *records))) return NULL;
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  *count = walk(&cursor, capacity);
  ts_tree_cursor_delete(&cursor);
  return records;
}

void cst_release(void) {
  ts_tree_delete(tree);
  free(records);
  tree = NULL;
  records = NULL;
}
