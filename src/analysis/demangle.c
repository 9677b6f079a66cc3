#include "analysis/demangle.h"

#include "base/alloc.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";
static const char fortran_letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_$";

/* A program's own name is in the debug information only. */
static const char main_program[] = "MAIN";

static bool is_clone_suffix(const char *suffix)
{
    static const char *const words[] = {"cold",     "constprop",  "isra", "part",
                                        "lto_priv", "localalias", "llvm", "__uniq",
                                        "clone",    "specialized"};
    for (size_t i = 0; i < SONDE_COUNT_OF(words); i++)
        if (strcmp(suffix, words[i]) == 0)
            return true;
    return *suffix && !suffix[strspn(suffix, digits)];
}

static void drop_clone_suffixes(char *name)
{
    for (char *dot; (dot = strrchr(name, '.')) && dot != name && is_clone_suffix(dot + 1);)
        *dot = '\0';
}

/* Cuts "._omp_fn.3" and all that follows off `name`, and returns a copy of the former. */
static char *take_openmp_suffix(char *name)
{
    static const char marker[] = "._omp_fn.";
    char *suffix = strstr(name, marker);
    if (!suffix)
        return sonde_strdup("");
    size_t length = strlen(marker) + strspn(suffix + strlen(marker), digits);
    char *copy = sonde_format("%.*s", (int)length, suffix);
    *suffix = '\0';
    return copy;
}

/* __solver_MOD_step; in a submodule, __solver.inner_MOD_step. */
static char *demangle_gfortran(const char *name)
{
    const char *mark = strstr(name, "_MOD_");
    if (strncmp(name, "__", 2) != 0 || !mark || mark <= name + 2 || !mark[5])
        return NULL;
    size_t length = strspn(name + 2, fortran_letters);
    if (name + 2 + length == mark + 1)
        length--;
    else if (name[2 + length] != '.')
        return NULL;
    return sonde_format("%.*s::%s", (int)length, name + 2, mark + 5);
}

/* solver_mp_step_, and host_IP_inner_ for an internal procedure. */
static char *demangle_intel(const char *name)
{
    size_t length = strlen(name);
    if (!length || name[0] == '_' || name[length - 1] != '_')
        return NULL;
    char *result = sonde_calloc(length, 1);
    size_t size = 0;
    for (size_t i = 0; i < length - 1; i++) {
        if (i + 5 < length && (!strncmp(name + i, "_mp_", 4) || !strncmp(name + i, "_IP_", 4))) {
            result[size++] = ':';
            result[size++] = ':';
            i += 3;
        } else {
            result[size++] = name[i];
        }
    }
    if (size < length - 1)
        return result;
    free(result);
    return NULL;
}

/* _Q, then scopes that each begin with a capital: Module, Submodule, host Function, Procedure. */
static char *demangle_flang(const char *name)
{
    if (strncmp(name, "_Q", 2) != 0 || !strchr(name, 'P'))
        return NULL;
    char *result = sonde_strdup("");
    for (const char *scope = name + 2; *scope;) {
        if (!strchr("MSFP", *scope)) {
            free(result);
            return NULL;
        }
        size_t length = strspn(scope + 1, fortran_letters);
        if (length && *scope != 'S') {
            char *longer =
                sonde_format("%s%s%.*s", result, *result ? "::" : "", (int)length, scope + 1);
            free(result);
            result = longer;
        }
        scope += 1 + length;
    }
    if (*result)
        return result;
    free(result);
    return NULL;
}

static bool is_fortran_external(const char *name)
{
    size_t length = strspn(name, fortran_letters);
    return length > 1 && !name[length] && name[0] != '_' && name[length - 1] == '_';
}

static char *demangle_plain(const char *name, bool maybe_fortran)
{
    if (strcmp(name, "MAIN__") == 0 || strcmp(name, "_QQmain") == 0)
        return sonde_strdup(main_program);
    char *result = cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    if (!result)
        result = demangle_gfortran(name);
    if (!result)
        result = demangle_flang(name);
    if (!result)
        result = demangle_intel(name);
    if (result)
        return result;
    result = sonde_strdup(name);
    if (maybe_fortran && is_fortran_external(name))
        result[strlen(result) - 1] = '\0';
    return result;
}

char *sonde_demangle(const char *symbol, bool maybe_fortran)
{
    char *name = sonde_strdup(symbol);
    char *version = strchr(name, '@');
    if (version && version != name)
        *version = '\0';
    char *suffix = take_openmp_suffix(name);
    drop_clone_suffixes(name);
    char *plain = demangle_plain(name, maybe_fortran);
    char *result = sonde_format("%s%s", plain, suffix);
    free(plain);
    free(suffix);
    free(name);
    return result;
}

char *sonde_short_name(const char *name)
{
    char *copy = sonde_strdup(name);
    if (strstr(name, "operator"))
        return copy;
    char *end = copy;
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (*at == '(' || *at == '<')
            depth++;
        else if (depth && (*at == ')' || *at == '>'))
            depth--;
        else if (!depth && (end > copy || *at != ':'))
            *end++ = *at;
    }
    *end = 0;
    return depth || end == copy ? memcpy(copy, name, strlen(name) + 1) : copy;
}
