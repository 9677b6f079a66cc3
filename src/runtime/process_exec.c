/* The exec family. It marks the record of a program that is replaced, which would otherwise look
 * like that of one that died. glibc's members call one another directly, so each is wrapped. */
#include "runtime/process_record.h"
#include "runtime/runtime.h"

#include <alloca.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <unistd.h>

static struct {
    int (*execve)(const char *path, char *const argv[], char *const envp[]);
    int (*execvpe)(const char *file, char *const argv[], char *const envp[]);
    int (*fexecve)(int fd, char *const argv[], char *const envp[]);
    int (*execveat)(int fd, const char *path, char *const argv[], char *const envp[], int flags);
} next;

/* Done early, since the child of a fork or vfork must not take the loader's lock. */
__attribute__((constructor)) static void find_next(void)
{
    *(void **)&next.execveat = dlsym(RTLD_NEXT, "execveat");
    *(void **)&next.fexecve = dlsym(RTLD_NEXT, "fexecve");
    *(void **)&next.execvpe = dlsym(RTLD_NEXT, "execvpe");
    *(void **)&next.execve = dlsym(RTLD_NEXT, "execve");
}

static void before_exec(void)
{
    if (!next.execve)
        find_next();
    struct sonde_rec_header *header = sonde_process_own_header();
    if (header && header->state == SONDE_PROCESS_RUNNING) {
        sonde_runtime_finish();
        header->state = SONDE_PROCESS_REPLACED;
    }
}

static int exec_failed(int result)
{
    struct sonde_rec_header *header = sonde_process_own_header();
    if (header && header->state == SONDE_PROCESS_REPLACED)
        header->state = SONDE_PROCESS_RUNNING;
    return result;
}

static int exec_path(const char *path, char *const argv[], char *const envp[])
{
    before_exec();
    return exec_failed(next.execve(path, argv, envp));
}

static int exec_search(const char *file, char *const argv[], char *const envp[])
{
    before_exec();
    return exec_failed(next.execvpe(file, argv, envp));
}

/* Gathers the arguments on the stack: malloc is not allowed after vfork. */
static int exec_list(int (*exec)(const char *, char *const[], char *const[]), const char *path,
                     const char *first, va_list rest, bool has_environment)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char **argv = (char **)alloca(count * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    return exec(path, argv, has_environment ? va_arg(rest, char *const *) : environ);
}

SONDE_EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
    return exec_path(path, argv, envp);
}

SONDE_EXPORT int execv(const char *path, char *const argv[])
{
    return exec_path(path, argv, environ);
}

SONDE_EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return exec_search(file, argv, envp);
}

SONDE_EXPORT int execvp(const char *file, char *const argv[])
{
    return exec_search(file, argv, environ);
}

SONDE_EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
    before_exec();
    return exec_failed(next.fexecve(fd, argv, envp));
}

#if __GLIBC_PREREQ(2, 34)
SONDE_EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[],
                          int flags)
{
    before_exec();
    return exec_failed(next.execveat(fd, path, argv, envp, flags));
}
#endif

SONDE_EXPORT int execl(const char *path, const char *arg, ...)
{
    va_list rest;
    va_start(rest, arg);
    int result = exec_list(exec_path, path, arg, rest, false);
    va_end(rest);
    return result;
}

SONDE_EXPORT int execle(const char *path, const char *arg, ...)
{
    va_list rest;
    va_start(rest, arg);
    int result = exec_list(exec_path, path, arg, rest, true);
    va_end(rest);
    return result;
}

SONDE_EXPORT int execlp(const char *file, const char *arg, ...)
{
    va_list rest;
    va_start(rest, arg);
    int result = exec_list(exec_search, file, arg, rest, false);
    va_end(rest);
    return result;
}
