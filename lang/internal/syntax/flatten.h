#include <stdbool.h>
#include <stdint.h>

// A flat_node is one node of a tree that is laid out in preorder.
typedef struct {
  uint32_t start, end; // bytes
  uint32_t parent;     // index
  uint32_t after;      // index of the first node past this one's descendants
  uint16_t kind;
  uint8_t field;
  uint8_t flags;
} flat_node;

enum { FLAT_NAMED = 1, FLAT_EXTRA = 2, FLAT_MISSING = 4, FLAT_HAS_ERROR = 8 };

typedef struct {
  flat_node *nodes; // the caller frees it; NULL if cancelled or out of memory
  uint32_t count, depth;
} flat_tree;

flat_tree tenon_parse(const void *language, const char *source, uint32_t length, const int32_t *cancelled);
