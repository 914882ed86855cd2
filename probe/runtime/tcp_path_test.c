#include "runtime/tcp_path_test.h"

#include "shared/base/heap.h"
#include "shared/protocol/rounds.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PAYLOAD_BYTES = 64 * 1024,
    SMALL_SEGMENT_BYTES = 500, /* every IPv4 path carries these */
    RETRY_US = 100 * 1000,
};

/* One end of the traffic in one network. It lives as long as the process. */
struct endpoint {
    struct reporter *reporter;
    size_t network;
    size_t peer;
    struct sockaddr_in address;
    int descriptor;
};

static void start_thread(void *(*work)(void *), struct endpoint endpoint)
{
    struct endpoint *own = heap_zeroed(1, sizeof *own);
    pthread_t thread;
    *own = endpoint;
    if (pthread_create(&thread, NULL, work, own) != 0)
        _exit(EXIT_FAILURE);
}

static bool send_all(int descriptor, const char *data)
{
    return send(descriptor, data, PAYLOAD_BYTES, MSG_NOSIGNAL) == PAYLOAD_BYTES;
}

/* The payload starts with the launch's nonce, so that no stranger is answered or believed. */
static bool receive_all(const struct endpoint *endpoint, int descriptor, char *data)
{
    const char *nonce = endpoint->reporter->nonce;
    return recv(descriptor, data, PAYLOAD_BYTES, MSG_WAITALL) == PAYLOAD_BYTES &&
           strncmp(data, nonce, strlen(nonce)) == 0;
}

static void *echo(void *argument)
{
    struct endpoint *endpoint = argument;
    char data[PAYLOAD_BYTES];
    if (receive_all(endpoint, endpoint->descriptor, data))
        send_all(endpoint->descriptor, data);
    close(endpoint->descriptor);
    free(endpoint);
    return NULL;
}

static void *serve(void *argument)
{
    const struct endpoint *listener = argument;
    for (struct endpoint client = *listener;
         (client.descriptor = accept(listener->descriptor, NULL, NULL)) >= 0;)
        start_thread(echo, client);
    return NULL;
}

/* Returns 0, or an errno value. Where packets are lost, it does not return. */
static int exchange(const struct endpoint *peer, bool large)
{
    const int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    char data[PAYLOAD_BYTES] = "";

    strncpy(data, peer->reporter->nonce, sizeof data - 1);
    if (!large)
        setsockopt(descriptor, IPPROTO_TCP, TCP_MAXSEG, &(int){SMALL_SEGMENT_BYTES}, sizeof(int));
    errno = ECONNRESET; /* for an answer that is cut short */
    const bool answered =
        connect(descriptor, (const struct sockaddr *)&peer->address, sizeof peer->address) == 0 &&
        send_all(descriptor, data) && receive_all(peer, descriptor, data);
    const int error = answered ? 0 : errno;
    close(descriptor);
    return error;
}

static void report(const struct endpoint *peer, bool large, int error)
{
    REPORT(peer->reporter, EVENT_REACHED, NUMBER(KEY_NETWORK, peer->network),
           NUMBER(KEY_PEER, peer->peer), NUMBER(KEY_LARGE, large),
           TEXT(KEY_DETAIL, error ? strerror(error) : NULL));
}

static void *test_peer(void *argument)
{
    const struct endpoint *peer = argument;
    for (int large = 0; large < 2; large++) {
        /* The peer may just not be listening yet. */
        for (int error, reported = 0; (error = exchange(peer, large)) != 0; reported = error) {
            if (error != reported)
                report(peer, large, error);
            usleep(RETRY_US);
        }
        report(peer, large, 0);
    }
    return NULL;
}

static struct sockaddr_in *parse_addresses(const char *list, uint16_t port, size_t *count)
{
    char *copy = heap_format("%s", list);
    struct sockaddr_in *addresses = heap_zeroed(strlen(list), sizeof *addresses);
    *count = 0;
    for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
        struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
        if (inet_pton(AF_INET, word, &address.sin_addr) == 1)
            addresses[(*count)++] = address;
    }
    free(copy);
    return addresses;
}

/* Only a host's own address can be bound, and by only one of its processes. */
static bool join_network(struct reporter *reporter, const struct tcp_path_plan *plan,
                         size_t network)
{
    struct endpoint endpoint = {
        .reporter = reporter, .network = network, .descriptor = socket(AF_INET, SOCK_STREAM, 0)};
    size_t count = 0;
    size_t self = 0;
    struct sockaddr_in *addresses = parse_addresses(plan->networks[network], plan->port, &count);

    while (self < count &&
           bind(endpoint.descriptor, (struct sockaddr *)&addresses[self], sizeof *addresses) != 0)
        self++;
    const bool listening = self < count && listen(endpoint.descriptor, SOMAXCONN) == 0;
    if (listening) {
        const struct rounds rounds = rounds_for(count, LEVEL_QUICK);
        start_thread(serve, endpoint);
        for (size_t round = 0; round < rounds.count; round++) {
            endpoint.peer = rounds_partner(&rounds, round, self);
            endpoint.address = addresses[endpoint.peer];
            if (endpoint.peer != self)
                start_thread(test_peer, endpoint);
        }
    }
    free(addresses);
    return listening;
}

static bool resolves(const char *name)
{
    struct addrinfo *found = NULL;
    if (getaddrinfo(name, NULL, NULL, &found) != 0)
        return false;
    freeaddrinfo(found);
    return true;
}

_Noreturn void tcp_path_test_run(struct reporter *reporter, const struct tcp_path_plan *plan,
                                 const char *host)
{
    size_t joined = 0;
    while (joined < plan->network_count && join_network(reporter, plan, joined))
        joined++;
    if (joined == plan->network_count) {
        const char *unknown = !resolves(host)                       ? host
                              : plan->name && !resolves(plan->name) ? plan->name
                                                                    : NULL;
        REPORT(reporter, EVENT_LISTENING, TEXT(KEY_DETAIL, unknown));
    }
    for (;;)
        pause();
}
