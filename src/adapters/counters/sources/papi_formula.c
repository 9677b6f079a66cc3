#include "adapters/counters/sources/papi_formula.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    CONSTANT = SONDE_PERF_TERMS,
    DEEPEST = 32
};

/* The weight of each event, and then a constant. */
struct sum {
    double parts[CONSTANT + 1];
};

static bool is_constant(const struct sum *sum)
{
    for (size_t i = 0; i < CONSTANT; i++) {
        if (sum->parts[i] != 0)
            return false;
    }
    return true;
}

static bool combine(struct sum *left, struct sum right, char operation)
{
    if (operation == '*' && is_constant(left)) {
        struct sum factor = *left;
        *left = right;
        right = factor;
    }
    double constant = right.parts[CONSTANT];
    if ((operation == '*' || operation == '/') && !is_constant(&right))
        return false;
    if (operation == '/' && constant == 0)
        return false;
    for (size_t i = 0; i <= CONSTANT; i++) {
        if (operation == '+' || operation == '-')
            left->parts[i] += operation == '+' ? right.parts[i] : -right.parts[i];
        else
            left->parts[i] *= operation == '*' ? constant : 1 / constant;
    }
    return true;
}

/* Reads N3 or 16. Returns what follows it, or NULL. */
static const char *read_operand(const char *text, size_t event_count, struct sum *operand)
{
    bool is_event = *text == 'N';
    char *rest;
    if (!isdigit((unsigned char)text[is_event]))
        return NULL;
    unsigned long number = strtoul(text + is_event, &rest, 10);
    if (is_event && number >= event_count)
        return NULL;
    *operand = (struct sum){0};
    operand->parts[is_event ? number : CONSTANT] = is_event ? 1 : (double)number;
    return rest;
}

static bool evaluate(const char *text, struct sonde_perf_recipe *recipe)
{
    struct sum stack[DEEPEST];
    size_t depth = 0;
    while (*(text += strspn(text, "| "))) {
        if (!strchr("+-*/", *text)) {
            if (depth == DEEPEST || !(text = read_operand(text, recipe->count, &stack[depth++])))
                return false;
        } else if (depth < 2 || !combine(&stack[depth - 2], stack[depth - 1], *text++)) {
            return false;
        } else {
            depth--;
        }
    }
    if (depth != 1 || stack[0].parts[CONSTANT] != 0)
        return false;
    memcpy(recipe->weights, stack[0].parts, sizeof recipe->weights);
    return true;
}

bool sonde_papi_weigh(const char *kind, const char *postfix, struct sonde_perf_recipe *recipe)
{
    if (!strcmp(kind, "DERIVED_POSTFIX") || !strcmp(kind, "DERIVED_INFIX"))
        return evaluate(postfix, recipe);
    bool subtracts = !strcmp(kind, "DERIVED_SUB");
    for (size_t i = 0; i < recipe->count; i++)
        recipe->weights[i] = i && subtracts ? -1 : 1;
    return subtracts || !strcmp(kind, "DERIVED_ADD") ||
           (recipe->count == 1 && !strcmp(kind, "NOT_DERIVED"));
}
