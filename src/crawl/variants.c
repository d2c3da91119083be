#include "crawl/variants.h"

#include <inttypes.h>

#include "model/route.h"
#include "model/variant.h"

enum {
    MAX_PARAMETERS = 8192,       /* further ones count as significant */
    MAX_FAMILY_MEMORY = 4 << 20, /* then all are forgotten, which costs a request for each */
    MAX_SPARED = 1 << 18,        /* further ones wait for the next run if their verdict is overturned */
    FIRST_SAMPLE = 8,
};

/* A later one overrules an earlier. The numbers are stored. */
enum verdict_on_parameter {
    PARAMETER_UNDECIDED,
    PARAMETER_VOLATILE,
    PARAMETER_SIGNIFICANT,
};

struct parameter {
    uint64_t key;
    enum verdict_on_parameter verdict;
    unsigned agreements, pages; /* answers that it did not change, and runs of them on one page */
    url_id last_page, last_variant;
    uint64_t variants_met; /* since it is volatile */
    VEC(url_id) spared;
};

/* What it takes to count as volatile. */
static const struct {
    unsigned agreements, pages;
} evidence[] = {
    [SUSPICION_SLIGHT] = {12, 4},
    [SUSPICION_BY_VALUE] = {4, 1},
    [SUSPICION_BY_NAME] = {2, 1},
};

struct family {
    struct entry first; /* that was stored; its id is 0 until then */
    bool has_failed;
};

/* The one member of its family that is being requested. */
struct scout {
    struct task *task;
    uint64_t family;
    struct list waiting;
};

/* --- Parameters. --- */

static struct parameter *parameter_with_key(struct variants *variants, uint64_t key)
{
    struct parameter *parameter = map_get(&variants->parameters, BYTES_OF(key));
    if (parameter || variants->parameters.count == MAX_PARAMETERS)
        return parameter;
    parameter = ARENA_NEW(&variants->parameters.keys, struct parameter);
    parameter->key = key;
    map_put(&variants->parameters, BYTES_OF(key))->value = parameter;
    return parameter;
}

/* NULL if it is significant. */
static struct parameter *open_parameter(struct variants *variants, uint64_t route, struct field field)
{
    struct parameter *parameter = parameter_with_key(variants, hash64(field.name, route));
    bool is_open =
        parameter && parameter->verdict != PARAMETER_SIGNIFICANT && field_suspicion(field) != SUSPICION_NONE;
    return is_open ? parameter : NULL;
}

static void decide(struct variants *variants, struct parameter *parameter, enum verdict_on_parameter verdict)
{
    if (!parameter || verdict <= parameter->verdict)
        return;
    parameter->verdict = verdict;
    buf_printf(&variants->verdicts, "%" PRIu64 " %d\n", parameter->key, (int)verdict);
    VEC_EACH (id, &parameter->spared)
        refill_repeat(variants->refill, *id);
    parameter->spared.count = 0;
}

void variants_merge(struct variants *variants, str verdicts)
{
    for (str line; str_next_line(&verdicts, &line);) {
        uint64_t key = 0, verdict = 0;
        if (str_to_u64(str_next(&line, ' '), &key) && str_to_u64(line, &verdict) &&
            verdict <= PARAMETER_SIGNIFICANT)
            decide(variants, parameter_with_key(variants, key), (enum verdict_on_parameter)verdict);
    }
}

/* --- Families. --- */

/* Where an address stands among the others. */
struct place {
    uint64_t route;  /* of its path and its commands */
    uint64_t family; /* of all in it that is significant */
};

static uint64_t route_of(const struct entry *entry, const struct fields *fields)
{
    uint64_t route = route_path_hash(&entry->url, entry->discovery.blanks);
    VEC_EACH (field, fields)
        if (route_keeps_value(field->name, field->value))
            route += hash64(field->value, hash64(field->name, 0));
    return route;
}

/* False if the address has nothing that may be volatile. */
static bool find_place(struct variants *variants, const struct entry *entry, struct place *place)
{
    struct fields fields;
    if (!url_is_http(&entry->url) || !url_fields(&entry->url, &fields) || !fields.count)
        return false;
    bool may_vary = false;
    *place = (struct place){route_of(entry, &fields), hash64(url_before_fields(&entry->url), 0)};
    VEC_EACH (field, &fields) {
        bool names_asset = role_is_embedded(entry->discovery.role) && field_may_be_id(*field);
        if (!names_asset && open_parameter(variants, place->route, *field))
            may_vary = true;
        else
            place->family += hash64(field->value, hash64(field->name, 0));
    }
    return may_vary;
}

static struct family *add_family(struct variants *variants, uint64_t key)
{
    if (variants->families.keys.size > MAX_FAMILY_MEMORY)
        map_release(&variants->families);
    struct map_slot *slot = map_put(&variants->families, BYTES_OF(key));
    if (!slot->value)
        slot->value = ARENA_NEW(&variants->families.keys, struct family);
    return slot->value;
}

/* Two members of a family. */
struct pair {
    const struct entry *first, *later;
    uint64_t route;
    struct differences differences;
};

static void pair_init(struct pair *pair, const struct entry *first, const struct entry *later, uint64_t route)
{
    pair->first = first;
    pair->later = later;
    pair->route = route;
    url_differences(&first->url, &later->url, &pair->differences);
}

/* A page that lists several values of one parameter means several things, as with its authors' pictures. */
static bool may_be_one_page(const struct pair *pair)
{
    if (entries_are_named_apart(pair->first, pair->later) ||
        entries_kinship(pair->first, pair->later) == KINSHIP_NONE)
        return false;
    if (pair->first->discovery.referrer != pair->later->discovery.referrer)
        return true;
    VEC_EACH (difference, &pair->differences)
        if (difference->suspicion != SUSPICION_BY_NAME || pair->later->discovery.role != ROLE_PAGE)
            return false;
    return true;
}

/* --- Learning. --- */

static void note_agreement(struct variants *variants, const struct pair *pair)
{
    VEC_EACH (difference, &pair->differences) {
        struct parameter *parameter = open_parameter(variants, pair->route, difference->field);
        if (!parameter || parameter->last_variant == pair->later->id)
            continue;
        parameter->last_variant = pair->later->id;
        parameter->agreements++;
        if (parameter->last_page != pair->first->id)
            parameter->pages++;
        parameter->last_page = pair->first->id;
        if (parameter->agreements >= evidence[difference->suspicion].agreements &&
            parameter->pages >= evidence[difference->suspicion].pages)
            decide(variants, parameter, PARAMETER_VOLATILE);
    }
}

/* The likeliest cause takes the blame. If it was another, the next disagreement shows that. */
static void note_disagreement(struct variants *variants, const struct pair *pair)
{
    struct parameter *cause = NULL;
    enum suspicion lowest = SUSPICION_BY_NAME;
    VEC_EACH (difference, &pair->differences) {
        struct parameter *parameter = open_parameter(variants, pair->route, difference->field);
        if (parameter && (!cause || parameter->verdict < cause->verdict ||
                          (parameter->verdict == cause->verdict && difference->suspicion < lowest))) {
            cause = parameter;
            lowest = difference->suspicion;
        }
    }
    decide(variants, cause, PARAMETER_SIGNIFICANT);
}

static void learn(struct variants *variants, const struct entry *entry, struct place place)
{
    struct family *family = add_family(variants, place.family);
    if (entry->state != STATE_STORED) {
        family->has_failed = true;
        return;
    }
    if (!family->first.id) {
        family->first =
            entry_copy(&variants->families.keys,
                       &(struct entry){entry->id, entry->url, entry->discovery, .version = entry->version});
        return;
    }
    struct pair pair;
    pair_init(&pair, &family->first, entry, place.route);
    if (!versions_agree(&family->first.version, &entry->version, entries_kinship(&family->first, entry)))
        note_disagreement(variants, &pair);
    else if (may_be_one_page(&pair))
        note_agreement(variants, &pair);
}

static struct list dismiss_scout(struct variants *variants, struct task *task)
{
    VEC_EACH (scout, &variants->scouts) {
        if (scout->task == task) {
            struct list waiting = scout->waiting;
            *scout = variants->scouts.items[--variants->scouts.count];
            return waiting;
        }
    }
    return (struct list){0};
}

struct list variants_stop_waiting_for(struct variants *variants, struct task *task)
{
    struct list waiting = task->is_scout ? dismiss_scout(variants, task) : (struct list){0};
    task->is_scout = false;
    return waiting;
}

struct list variants_conclude(struct variants *variants, struct task *task)
{
    struct place place;
    bool was_requested = task->attempt && task->attempt->is_captured;
    if (was_requested && find_place(variants, &task->entry, &place))
        learn(variants, &task->entry, place);
    return variants_stop_waiting_for(variants, task);
}

/* --- Sparing requests. --- */

static bool is_all_volatile(struct variants *variants, const struct pair *pair, bool takes_suspects)
{
    VEC_EACH (difference, &pair->differences) {
        const struct parameter *parameter = open_parameter(variants, pair->route, difference->field);
        bool is_suspect = takes_suspects && difference->suspicion >= SUSPICION_BY_VALUE;
        if (!parameter || !(parameter->verdict == PARAMETER_VOLATILE || is_suspect))
            return false;
    }
    return may_be_one_page(pair);
}

/* Ever fewer variants are still requested, so that a wrong verdict is found out. */
static bool spare(struct variants *variants, const struct pair *pair)
{
    bool is_sample = false;
    VEC_EACH (difference, &pair->differences) {
        struct parameter *parameter = open_parameter(variants, pair->route, difference->field);
        if (parameter->last_variant == pair->later->id)
            continue;
        parameter->last_variant = pair->later->id;
        uint64_t met = ++parameter->variants_met;
        is_sample |= met >= FIRST_SAMPLE && !(met & (met - 1));
        if (!is_sample && variants->spared_count++ < MAX_SPARED)
            VEC_PUSH_IN(&variants->parameters.keys, &parameter->spared, pair->later->id);
    }
    return !is_sample;
}

/* Likely variants go one at a time, or all would be on their way before the first has answered. */
static enum variant_step take_turn(struct variants *variants, struct task *task, struct place place)
{
    VEC_EACH (scout, &variants->scouts) {
        if (scout->family != place.family)
            continue;
        struct pair pair;
        pair_init(&pair, &scout->task->entry, &task->entry, place.route);
        if (!is_all_volatile(variants, &pair, true))
            return VARIANT_REQUEST;
        list_append(&scout->waiting, &task->job.node);
        return VARIANT_WAIT;
    }
    task->is_scout = true;
    VEC_PUSH(&variants->scouts, (struct scout){.task = task, .family = place.family});
    return VARIANT_REQUEST;
}

enum variant_step variants_judge(struct variants *variants, struct task *task, const struct url **page)
{
    struct place place;
    if (task->is_scout || task->retries || task->role == ROLE_START ||
        !find_place(variants, &task->entry, &place))
        return VARIANT_REQUEST;
    const struct family *family = map_get(&variants->families, BYTES_OF(place.family));
    if (!family || !family->first.id)
        return family && family->has_failed ? VARIANT_REQUEST : take_turn(variants, task, place);
    struct pair pair;
    pair_init(&pair, &family->first, &task->entry, place.route);
    /* A stored page stays the one that its aliases lead to. */
    if (entry_is_current(&task->entry) || family->first.id == task->entry.id)
        return VARIANT_REQUEST;
    if (!is_all_volatile(variants, &pair, false))
        return take_turn(variants, task, place);
    *page = &family->first.url;
    return spare(variants, &pair) ? VARIANT_ALIAS : VARIANT_REQUEST;
}

void variants_release(struct variants *variants)
{
    map_release(&variants->parameters);
    map_release(&variants->families);
    VEC_RELEASE(&variants->scouts);
    buf_release(&variants->verdicts);
}
