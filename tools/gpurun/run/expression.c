#include "run/expression.h"

#include <ctype.h>
#include <string.h>

// Defines may refer to each other, so the work is bounded as well as the depth.
enum { MAX_DEPTH = 32, MAX_TERMS = 10000 };

typedef struct {
    const char *at;
    const setting *defines;
    int depth;
    int *terms;
} parser;

static bool read_sum(parser *input, uint64_t *value);

static char next_symbol(parser *input)
{
    input->at += strspn(input->at, " \t");
    return *input->at;
}

static bool refuse(const parser *input)
{
    if (!*input->at)
        return fail_input("a whole number is missing at the end");
    return fail_input("\"%s\" is not part of a whole number or of a sum", input->at);
}

static bool read_define(parser *input, uint64_t *value)
{
    const char *start = input->at;
    while (isalnum((unsigned char)*input->at) || *input->at == '_')
        input->at++;
    const char *name = keep_text("%.*s", (int)(input->at - start), start);
    parser inner = *input;
    inner.at = setting_value(input->defines, name);
    inner.depth++;
    if (!inner.at)
        return fail_input("%s is neither a number nor defined with -D or --sweep", name);
    return read_sum(&inner, value) && (!next_symbol(&inner) || refuse(&inner));
}

static bool read_term(parser *input, uint64_t *value)
{
    char symbol = next_symbol(input);
    if (input->depth > MAX_DEPTH || ++*input->terms > MAX_TERMS)
        return fail_input("it nests too deeply, or a define refers to itself");
    if (isalpha((unsigned char)symbol) || symbol == '_')
        return read_define(input, value);
    if (symbol != '(') {
        parser start = *input;
        if (!scan_number(&input->at, value))
            return refuse(&start);
        input->at += strspn(input->at, "uUlL"); // a define is C too
        return true;
    }
    input->at++, input->depth++;
    if (!read_sum(input, value))
        return false;
    if (next_symbol(input) != ')')
        return fail_input("a closing parenthesis is missing");
    input->at++, input->depth--;
    return true;
}

static bool apply(char symbol, uint64_t *left, uint64_t right)
{
    if (symbol == '/' || symbol == '%') {
        if (right == 0)
            return fail_input("it divides by zero");
        *left = symbol == '/' ? *left / right : *left % right;
        return true;
    }
    bool overflow = symbol == '*'   ? __builtin_mul_overflow(*left, right, left)
                    : symbol == '+' ? __builtin_add_overflow(*left, right, left)
                                    : __builtin_sub_overflow(*left, right, left);
    return !overflow || fail_input("it goes below zero or past 64 bits");
}

static bool read_chain(parser *input, const char *symbols, bool (*read)(parser *, uint64_t *),
                       uint64_t *value)
{
    bool valid = read(input, value);
    while (valid && next_symbol(input) && strchr(symbols, *input->at)) {
        char symbol = *input->at++;
        uint64_t right = 0;
        valid = read(input, &right) && apply(symbol, value, right);
    }
    return valid;
}

static bool read_product(parser *input, uint64_t *value)
{
    return read_chain(input, "*/%", read_term, value);
}

static bool read_sum(parser *input, uint64_t *value)
{
    return read_chain(input, "+-", read_product, value);
}

bool expression_value(const char *text, const setting *defines, uint64_t *value)
{
    parser input = {.at = text, .defines = defines, .terms = &(int){0}};
    return (read_sum(&input, value) && (!next_symbol(&input) || refuse(&input))) ||
           failure_prefix("in \"%s\", ", text);
}

bool expression_shape(const char *text, const setting *defines, array_shape *shape)
{
    parser input = {.at = text, .defines = defines, .terms = &(int){0}};
    *shape = (array_shape){0};
    for (uint64_t extent = 0; read_sum(&input, &extent); input.at++) {
        shape->extent[shape->rank++] = extent;
        if (!next_symbol(&input))
            return true;
        if (!strchr(",x", *input.at) || shape->rank == ARRAY_MAX_RANK) {
            refuse(&input);
            break;
        }
    }
    return failure_prefix("in \"%s\", ", text);
}
