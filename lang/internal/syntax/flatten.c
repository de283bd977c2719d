// Parses and flattens in one call, since walking a tree from Go costs more than parsing it.

#include "flatten.h"

#include <stdlib.h>

// go-tree-sitter links the library but does not export its header, so the few
// declarations needed are repeated here. They match the version in go.mod.
typedef struct { uint32_t row, column; } TSPoint;
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct {
  void *payload;
  const char *(*read)(void *, uint32_t, TSPoint, uint32_t *);
  int encoding;
  void *decode;
} TSInput;
typedef struct { void *payload; uint32_t offset; bool has_error; } TSParseState;
typedef struct { void *payload; bool (*progress)(TSParseState *); } TSParseOptions;

void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void *ts_parser_parse_with_options(void *, const void *, TSInput, TSParseOptions);
void ts_tree_delete(void *);
TSNode ts_tree_root_node(const void *);
uint32_t ts_node_descendant_count(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint16_t ts_node_symbol(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_is_extra(TSNode);
bool ts_node_is_missing(TSNode);
bool ts_node_has_error(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

typedef struct { const char *bytes; uint32_t length; } text;

static const char *read_text(void *payload, uint32_t offset, TSPoint point, uint32_t *count) {
  (void)point;
  const text *source = payload;
  *count = offset < source->length ? source->length - offset : 0;
  return *count ? source->bytes + offset : "";
}

static bool is_cancelled(TSParseState *state) {
  return __atomic_load_n((const int32_t *)state->payload, __ATOMIC_RELAXED) != 0;
}

static flat_node describe(const TSTreeCursor *cursor, uint32_t parent) {
  TSNode node = ts_tree_cursor_current_node(cursor);
  return (flat_node){
      .start = ts_node_start_byte(node),
      .end = ts_node_end_byte(node),
      .parent = parent,
      .kind = ts_node_symbol(node),
      .field = (uint8_t)ts_tree_cursor_current_field_id(cursor),
      .flags = (ts_node_is_named(node) ? FLAT_NAMED : 0) | (ts_node_is_extra(node) ? FLAT_EXTRA : 0) |
               (ts_node_is_missing(node) ? FLAT_MISSING : 0) | (ts_node_has_error(node) ? FLAT_HAS_ERROR : 0),
  };
}

static flat_tree flatten(TSNode root) {
  uint32_t capacity = ts_node_descendant_count(root) + 1, parent = 0, depth = 0;
  flat_tree flat = {malloc((size_t)capacity * sizeof(flat_node)), 0, 0};
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  while (flat.nodes) {
    if (flat.count == capacity) {
      flat_node *grown = realloc(flat.nodes, (size_t)(capacity *= 2) * sizeof(flat_node));
      if (!grown) free(flat.nodes);
      flat.nodes = grown;
      continue;
    }
    uint32_t index = flat.count++;
    flat.nodes[index] = describe(&cursor, parent);
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      parent = index;
      if (++depth > flat.depth) flat.depth = depth;
      continue;
    }
    flat.nodes[index].after = flat.count;
    while (depth > 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      flat.nodes[parent].after = flat.count;
      parent = flat.nodes[parent].parent;
      depth--;
    }
    if (depth == 0) break;
  }
  ts_tree_cursor_delete(&cursor);
  return flat;
}

flat_tree tenon_parse(const void *language, const char *source, uint32_t length, const int32_t *cancelled) {
  flat_tree flat = {0};
  void *parser = ts_parser_new();
  if (ts_parser_set_language(parser, language)) {
    text input = {source, length};
    void *tree = ts_parser_parse_with_options(parser, NULL, (TSInput){&input, read_text, 0, NULL},
                                              (TSParseOptions){(void *)cancelled, is_cancelled});
    if (tree) {
      flat = flatten(ts_tree_root_node(tree));
      ts_tree_delete(tree);
    }
  }
  ts_parser_delete(parser);
  return flat;
}
