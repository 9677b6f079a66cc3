/* Elects the process that reads a host's counters.
 *
 * The host's processes map one small file beside their records. It names the leader, and keeps the
 * raw values that the leader last saw, so that a successor counts on from there and nothing is lost
 * or counted twice. After the first look there is no descriptor, and no call to the file system. */
#include "adapters/counters/core.h"

#include "base/file.h"
#include "record/job.h"
#include "runtime/clock.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SLOTS = 4095
};

struct board {
    _Atomic int32_t leader;
    _Atomic uint64_t read_at_ns; /* CLOCK_MONOTONIC */
    struct {
        uint64_t key;
        union sonde_counter_raw raw;
    } values[SLOTS];
};

static struct host {
    struct board *board;
    bool has_failed;
    bool is_of_ranks;
    bool is_paused;
    bool has_read; /* in this round */
    bool inherits; /* the board's values were read while this process was recording */
    uint64_t recording_since_ns;
} host;

static struct board *map_board(void)
{
    char name[HOST_NAME_MAX + 1];
    char path[PATH_MAX];

    sonde_host_name(name);
    if (!sonde_path(path, "%s/" SONDE_BOARD_PREFIX "%s.%s", sonde_process_shared_folder(), name,
                    host.is_of_ranks ? "ranks" : "others"))
        return NULL;
    int fd = sonde_file_open(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
    if (fd < 0)
        return NULL;
    long address = -1;
    if (sonde_file_reserve(fd, 0, sizeof(struct board)))
        address = syscall(SYS_mmap, NULL, sizeof(struct board), (long)(PROT_READ | PROT_WRITE),
                          (long)MAP_SHARED, (long)fd, 0L);
    sonde_file_close(fd);
    return address == -1 ? NULL : (struct board *)address;
}

static void unmap_board(void)
{
    if (host.board)
        syscall(SYS_munmap, host.board, sizeof *host.board);
    host.board = NULL;
}

/* A script around the launcher must not take the lead from the ranks: reports leave it out. */
static bool find_board(void)
{
    const struct sonde_rec_header *header = sonde_store_header();
    if (!host.is_of_ranks && (header->rank >= 0 || (header->flags & SONDE_PROCESS_USES_MPI))) {
        sonde_host_resign();
        unmap_board();
        host.is_of_ranks = true;
    }
    if (!host.board && !host.has_failed && !(host.board = map_board())) {
        host.has_failed = true;
        sonde_store_note("a host's counters are not measured: cannot choose their reader: %s",
                         strerror(errno));
    }
    return host.board;
}

bool sonde_counters_lead_host(void)
{
    if (host.is_paused || !find_board())
        return false;
    int32_t self = sonde_store_header()->pid;
    int32_t leader = host.board->leader;
    if (leader != self && leader > 0 && (kill(leader, 0) == 0 || errno != ESRCH))
        return false;
    if (!atomic_compare_exchange_strong(&host.board->leader, &leader, self))
        return false;
    host.inherits = host.board->read_at_ns >= host.recording_since_ns;
    return true;
}

struct sonde_baseline sonde_host_exchange(uint64_t key, union sonde_counter_raw raw,
                                          struct sonde_baseline own)
{
    for (size_t i = 0; host.board && i < SLOTS; i++) {
        __auto_type slot = &host.board->values[(key + i) % SLOTS];
        if (slot->key && slot->key != key)
            continue;
        struct sonde_baseline last = {slot->raw, slot->key && host.inherits};
        slot->raw = raw;
        slot->key = key;
        host.has_read = true;
        return last;
    }
    return own;
}

void sonde_host_note_reading(void)
{
    if (host.has_read && host.board)
        host.board->read_at_ns = sonde_clock_monotonic_ns();
    host.has_read = false;
}

bool sonde_host_is_of_ranks(void)
{
    return host.is_of_ranks;
}

void sonde_host_resign(void)
{
    int32_t self = sonde_store_header()->pid;
    if (host.board)
        atomic_compare_exchange_strong(&host.board->leader, &self, 0);
}

void sonde_host_restart(bool paused)
{
    host.is_paused = paused;
    host.recording_since_ns = sonde_clock_monotonic_ns();
    if (paused)
        sonde_host_resign();
}

void sonde_host_forget(void)
{
    unmap_board();
    host = (struct host){0};
}
