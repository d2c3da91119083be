/* Copies symbols out of SVG sprites, to stand in a page. Only what draws is copied, so nothing of them runs.
 */
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "base/vec.h"

/* Zeroed, it is empty and ready. */
struct sprites {
    struct buf markup; /* each id in it starts with "hallpass-N-", for its sprite's number */
    VEC(struct sprite *) list;
};

/* Adds the element with this id, and those that it refers to. Returns the sprite's number; 0 if it has none.
 */
size_t sprites_take(struct sprites *sprites, str svg, str id);
void sprites_release(struct sprites *sprites);

/* Whether it needs no escaping anywhere. */
bool is_plain_id(str id);
