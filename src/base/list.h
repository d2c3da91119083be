/* A doubly linked queue whose nodes sit inside the items. A zeroed list is empty and ready. */
#pragma once

#include "base/mem.h"

struct list_node {
    struct list_node *next, *previous;
};

struct list {
    struct list_node *first, *last;
    size_t count;
};

/* The body must not remove `node`. */
#define LIST_EACH(node, list) for (struct list_node * (node) = (list)->first; (node); (node) = (node)->next)

/* A NULL `earlier` means at the front. */
static inline void list_insert_after(struct list *list, struct list_node *earlier, struct list_node *node)
{
    *node = (struct list_node){.next = earlier ? earlier->next : list->first, .previous = earlier};
    *(earlier ? &earlier->next : &list->first) = node;
    *(node->next ? &node->next->previous : &list->last) = node;
    list->count++;
}

static inline void list_append(struct list *list, struct list_node *node)
{
    list_insert_after(list, list->last, node);
}

static inline void list_prepend(struct list *list, struct list_node *node)
{
    list_insert_after(list, NULL, node);
}

static inline void list_remove(struct list *list, struct list_node *node)
{
    *(node->previous ? &node->previous->next : &list->first) = node->next;
    *(node->next ? &node->next->previous : &list->last) = node->previous;
    list->count--;
}

/* NULL if the list is empty. */
static inline struct list_node *list_shift(struct list *list)
{
    struct list_node *node = list->first;
    if (node) {
        list->first = node->next;
        *(node->next ? &node->next->previous : &list->last) = NULL;
        list->count--;
    }
    return node;
}

/* Moves all of `from` to the end of `list`. */
static inline void list_splice(struct list *list, struct list *from)
{
    if (!from->first)
        return;
    from->first->previous = list->last;
    *(list->last ? &list->last->next : &list->first) = from->first;
    list->last = from->last;
    list->count += from->count;
    *from = (struct list){0};
}

/* Empties `list`, and returns what it held. */
static inline struct list list_take(struct list *list)
{
    struct list taken = *list;
    *list = (struct list){0};
    return taken;
}
