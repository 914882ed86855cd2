#include "network/udp_path_test.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "shared/base/clock.h"
#include "stack/hostlist.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <strings.h>
#include <unistd.h>

#define TRACEROUTE_PORT "33434"
#define ANSWER_SECONDS 0.25

enum {
    MOST_TARGETS = 256,
    TRIES = 3,
    SMALL_BYTES = 64,
    HEADER_BYTES = 28,
    LARGEST_DATAGRAM_BYTES = 65507,
};

struct target {
    int socket;
    int mtu;
    bool answered;
};

typedef LIST(struct target) target_list;

static bool open_target(const char *host, struct target *target)
{
    const struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    if (getaddrinfo(host, TRACEROUTE_PORT, &wanted, &found) != 0)
        return false;

    *target =
        (struct target){.socket = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    setsockopt(target->socket, IPPROTO_IP, IP_MTU_DISCOVER, &(int){IP_PMTUDISC_DO}, sizeof(int));
    if (connect(target->socket, found->ai_addr, found->ai_addrlen) == 0)
        getsockopt(target->socket, IPPROTO_IP, IP_MTU, &target->mtu,
                   &(socklen_t){sizeof target->mtu});
    freeaddrinfo(found);
    return true;
}

/* EMSGSIZE is a router that asks for smaller packets, which is as it should be. */
static bool is_answer(ssize_t result)
{
    return result < 0 && (errno == ECONNREFUSED || errno == EMSGSIZE);
}

static bool all_have_answered(target_list targets)
{
    bool all = true;
    LIST_EACH (target, targets) {
        target->answered = target->answered || is_answer(recv(target->socket, &(char){0}, 1, 0));
        all &= target->answered;
    }
    return all;
}

/* Returns, for each door, whether it answered. */
static const bool *send_datagrams(struct arena *arena, target_list targets, bool large)
{
    const char *datagram = arena_zeroed(arena, LARGEST_DATAGRAM_BYTES, 1);
    bool *answers = arena_zeroed(arena, targets.count, sizeof *answers);

    LIST_EACH (target, targets)
        target->answered = false;
    for (int try = 0; try < TRIES; try++) {
        LIST_EACH (target, targets) {
            const int bytes =
                large && target->mtu > HEADER_BYTES ? target->mtu - HEADER_BYTES : SMALL_BYTES;
            if (!target->answered)
                target->answered = is_answer(send(
                    target->socket, datagram,
                    (size_t)(bytes < LARGEST_DATAGRAM_BYTES ? bytes : LARGEST_DATAGRAM_BYTES), 0));
        }
        for (double until = clock_seconds() + ANSWER_SECONDS;
             !all_have_answered(targets) && clock_seconds() < until;)
            usleep(2000);
    }
    for (size_t i = 0; i < targets.count; i++)
        answers[i] = targets.items[i].answered;
    return answers;
}

/* This host is the first of the map, and door i leads to host i + 1. */
static void test_targets(struct arena *arena, target_list targets, string_list absent,
                         struct link_map *map)
{
    const bool *small = send_datagrams(arena, targets, false);
    const bool *large = send_datagrams(arena, targets, true);
    /* Hosts ration their answers, so silence counts only if a small one is still answered. */
    const bool *small_again = send_datagrams(arena, targets, false);
    bool any_answer = false;

    for (size_t i = 0; i < targets.count; i++)
        any_answer |= small[i];
    for (size_t i = 0; i < targets.count; i++) {
        /* A firewall may drop all UDP, so silence is no fault where others keep it too. */
        const bool silent = !small[i] && !small_again[i] && (any_answer || targets.count == 1) &&
                            strings_contain(absent, map->hosts.items[i + 1]);
        if (silent || (small[i] && small_again[i]))
            link_map_add_pair(arena, map, 0, i + 1);
        if (silent)
            link_map_add_bad(arena, map, (struct link){.ends = {0, i + 1}, .state = LINK_SILENT});
        else if (small[i] && small_again[i] && !large[i])
            link_map_add_bad(arena, map,
                             (struct link){.ends = {0, i + 1},
                                           .state = LINK_LARGE_LOST,
                                           .detail = arena_format(arena, "packets of %d bytes",
                                                                  targets.items[i].mtu)});
    }
}

struct path_test_result udp_path_test(struct arena *arena, string_list hosts, string_list absent)
{
    struct path_test_result result = {0};

    string_list names = {0};
    target_list targets = {0};

    const char *self = host_own_name(arena);
    LIST_ADD(arena, names, self);
    for (size_t i = 0; i < absent.count + hosts.count && targets.count < MOST_TARGETS &&
                       !result.unresolved && !interrupt_is_pending();
         i++) {
        const char *host = i < absent.count ? absent.items[i] : hosts.items[i - absent.count];
        struct target target;
        if (strings_contain(names, host) || strcasecmp(host_short_name(arena, host), self) == 0 ||
            text_equal(host, "localhost"))
            continue;
        if (open_target(host, &target)) {
            LIST_ADD(arena, targets, target);
            LIST_ADD(arena, names, host);
        } else {
            result.unresolved = arena_format(arena, "%s cannot look up the name %s", self, host);
        }
    }

    struct link_map *map = link_map_new(arena, arena_format(arena, "UDP from %s", self), names);
    test_targets(arena, targets, absent, map);
    LIST_EACH (target, targets)
        close(target->socket);
    if (map->pairs > 1 && map->bad.count == map->pairs) {
        LIST_ADD(arena, map->bad_hosts, self);
        result.remark = arena_format(arena,
                                     "All these paths start at %s, so either its switch port is "
                                     "faulty, or the ports of all the other hosts are",
                                     self);
    }
    link_map_infer(arena, map, absent.count ? absent : hosts);
    if (map->all_bad)
        map->exclude = map->bad_hosts;
    LIST_ADD(arena, result.maps, map);
    return result;
}
