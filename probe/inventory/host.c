#include "inventory/host.h"

#include "shared/base/heap.h"

#include <arpa/inet.h>
#include <glob.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Of each, so that the event fits one write. The first are the machine's own. */
enum {
    MOST_LISTED = 32
};

static void extend(char **list, char *entry)
{
    char *longer = heap_format("%s%s%s", *list ? *list : "", *list ? "," : "", entry);
    free(*list);
    free(entry);
    *list = longer;
}

static char *describe_interface(const struct ifaddrs *interface, int any_socket)
{
    char address[INET_ADDRSTRLEN] = "";
    struct ifreq request = {0};
    const struct sockaddr_in *mask = (const struct sockaddr_in *)interface->ifa_netmask;

    inet_ntop(AF_INET, &((const struct sockaddr_in *)interface->ifa_addr)->sin_addr, address,
              sizeof address);
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", interface->ifa_name);
    return heap_format("%s %s/%d %d", interface->ifa_name, address,
                       __builtin_popcount(mask->sin_addr.s_addr),
                       ioctl(any_socket, SIOCGIFMTU, &request) == 0 ? request.ifr_mtu : 0);
}

static char *list_interfaces(void)
{
    struct ifaddrs *interfaces = NULL;
    char *list = NULL;
    int count = 0;

    if (getifaddrs(&interfaces) != 0)
        return NULL;
    const int any_socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next)
        if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET &&
            (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP && count++ < MOST_LISTED)
            extend(&list, describe_interface(each, any_socket));
    close(any_socket);
    freeifaddrs(interfaces);
    return list;
}

static bool port_is_active(const char *state_path)
{
    char state[32] = "";
    FILE *file = fopen(state_path, "re");
    const bool active = file && fgets(state, sizeof state, file) && strstr(state, " ACTIVE\n");
    if (file)
        fclose(file);
    return active;
}

static char *list_rdma_ports(void)
{
    static const char root[] = "/sys/class/infiniband/";
    glob_t states = {0};
    char *list = NULL;

    glob("/sys/class/infiniband/*/ports/*/state", 0, NULL, &states);
    for (size_t i = 0; i < states.gl_pathc && i < MOST_LISTED; i++) {
        const char *device = states.gl_pathv[i] + strlen(root);
        const char *port = strchr(device, '/') + strlen("/ports/");
        if (port_is_active(states.gl_pathv[i]))
            extend(&list, heap_format("%.*s:%.*s", (int)strcspn(device, "/"), device,
                                      (int)strcspn(port, "/"), port));
    }
    globfree(&states);
    return list;
}

static char *in_kib(unsigned long long bytes)
{
    return heap_format("%llu", bytes / 1024);
}

void host_report(struct reporter *reporter, const char *mpi)
{
    struct rlimit locked = {0};
    struct statvfs shm = {0};
    getrlimit(RLIMIT_MEMLOCK, &locked);
    statvfs("/dev/shm", &shm);

    char *interfaces = list_interfaces();
    char *ports = list_rdma_ports();
    char *memlock =
        locked.rlim_cur == RLIM_INFINITY ? heap_format("unlimited") : in_kib(locked.rlim_cur);
    char *shm_size = in_kib((unsigned long long)shm.f_blocks * shm.f_frsize);
    char *shm_free = in_kib((unsigned long long)shm.f_bavail * shm.f_frsize);

    REPORT(reporter, EVENT_HOST, TEXT(TRAIT_MPI, mpi), TEXT(TRAIT_INTERFACES, interfaces),
           TEXT(TRAIT_RDMA_PORTS, ports), TEXT(TRAIT_MEMLOCK_KIB, memlock),
           TEXT(TRAIT_SHM_KIB, shm_size), TEXT(TRAIT_SHM_FREE_KIB, shm_free));
    free(shm_free);
    free(shm_size);
    free(memlock);
    free(ports);
    free(interfaces);
}
