#include "api/mavlink/port.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "models/base/memory.h"

static const char *const transport_names[] = {"udp", "udpin", "tcp", "serial"};

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static bool parse_serial(char *text, struct port *port, struct fault *fault)
{
    static const struct {
        long baud;
        speed_t speed;
    } rates[] = {{9600, B9600},     {19200, B19200},     {38400, B38400},     {57600, B57600},
                 {115200, B115200}, {230400, B230400},   {460800, B460800},   {500000, B500000},
                 {921600, B921600}, {1000000, B1000000}, {1500000, B1500000}, {3000000, B3000000}};
    long baud = 57600;
    char *colon = strrchr(text, ':');
    if (colon && is_digits(colon + 1)) {
        baud = strtol(colon + 1, NULL, 10);
        *colon = '\0';
    }
    snprintf(port->device, sizeof port->device, "%s", text);
    for (size_t i = 0; i < COUNT(rates); i++)
        if (rates[i].baud == baud) {
            port->speed = rates[i].speed;
            return true;
        }
    return fault_set(fault, FAULT_INVALID_REQUEST, "%ld is not a usual baud rate, such as 57600 or 921600.",
                     baud);
}

static bool parse_socket(char *host, struct port *port, struct fault *fault)
{
    char *colon = strrchr(host, ':');
    long number = colon && is_digits(colon + 1) ? strtol(colon + 1, NULL, 10) : 0;
    if (number < 1 || number > 65535 || colon == host)
        return fault_set(fault, FAULT_INVALID_REQUEST,
                         "A link's address is HOST:PORT, with a port from 1 to 65535, not \"%s\".", host);
    *colon = '\0';
    if (host[0] == '[' && colon[-1] == ']') {
        host++;
        colon[-1] = '\0';
    }
    struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV}, *found;
    int error = getaddrinfo(host, colon + 1, &hints, &found);
    if (error)
        return fault_set(fault, FAULT_INVALID_REQUEST, "The link's host \"%s\" was not found: %s.", host,
                         gai_strerror(error));
    const struct addrinfo *chosen = found; /* Autopilots and radios seldom listen on IPv6. */
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    memcpy(&port->address.storage, chosen->ai_addr, chosen->ai_addrlen);
    port->address.size = chosen->ai_addrlen;
    freeaddrinfo(found);
    if (port->transport == TRANSPORT_UDP)
        port->peer = port->address;
    return true;
}

bool port_parse(const char *text, struct port *port, struct fault *fault)
{
    *port = (struct port){.descriptor = -1};
    char kind[8], rest[sizeof port->device];
    int end = 0;
    if (sscanf(text, "%7[a-z]:%255[^\n]%n", kind, rest, &end) == 2 && !text[end])
        for (size_t i = 0; i < COUNT(transport_names); i++)
            if (strcmp(kind, transport_names[i]) == 0) {
                port->transport = (enum transport)i;
                return (i == TRANSPORT_SERIAL ? parse_serial : parse_socket)(rest, port, fault);
            }
    return fault_set(fault, FAULT_INVALID_REQUEST,
                     "A link is udp:HOST:PORT, udpin:HOST:PORT, tcp:HOST:PORT or serial:DEVICE[:BAUD], "
                     "not \"%.200s\".",
                     text);
}

const char *port_transport_name(const struct port *port)
{
    return transport_names[port->transport];
}

bool port_is_stream(const struct port *port)
{
    return port->transport == TRANSPORT_TCP || port->transport == TRANSPORT_SERIAL;
}

static bool open_serial(struct port *port)
{
    struct termios settings;
    port->descriptor = open(port->device, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (port->descriptor < 0 || tcgetattr(port->descriptor, &settings) != 0)
        return false;
    cfmakeraw(&settings);
    settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(CRTSCTS | CSTOPB);
    settings.c_iflag &= ~IXOFF;
    return cfsetspeed(&settings, port->speed) == 0 && tcsetattr(port->descriptor, TCSANOW, &settings) == 0;
}

static bool open_socket(struct port *port)
{
    const struct sockaddr *address = (const struct sockaddr *)&port->address.storage;
    int type = port_is_stream(port) ? SOCK_STREAM : SOCK_DGRAM;
    port->descriptor = socket(address->sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (port->descriptor < 0)
        return false;
    if (port->transport == TRANSPORT_UDP)
        return true;
    if (port->transport == TRANSPORT_UDPIN)
        return bind(port->descriptor, address, port->address.size) == 0;
    setsockopt(port->descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return connect(port->descriptor, address, port->address.size) == 0 || errno == EINPROGRESS;
}

bool port_open(struct port *port)
{
    if (port->transport == TRANSPORT_SERIAL ? open_serial(port) : open_socket(port))
        return true;
    int error = errno;
    port_close(port);
    errno = error;
    return false;
}

void port_close(struct port *port)
{
    if (port->descriptor >= 0)
        close(port->descriptor);
    port->descriptor = -1;
}

static bool is_same_host(const struct sockaddr_storage *a, const struct sockaddr_storage *b)
{
    if (a->ss_family == AF_INET)
        return ((const struct sockaddr_in *)a)->sin_addr.s_addr ==
               ((const struct sockaddr_in *)b)->sin_addr.s_addr;
    return IN6_ARE_ADDR_EQUAL(&((const struct sockaddr_in6 *)a)->sin6_addr,
                              &((const struct sockaddr_in6 *)b)->sin6_addr);
}

ssize_t port_read(struct port *port, void *data, size_t size)
{
    if (!port_is_stream(port)) {
        struct port_address *from = &port->from;
        from->size = sizeof from->storage;
        ssize_t got =
            recvfrom(port->descriptor, data, size, 0, (struct sockaddr *)&from->storage, &from->size);
        bool is_welcome =
            port->transport == TRANSPORT_UDPIN || is_same_host(&port->address.storage, &from->storage);
        return got > 0 && is_welcome ? got : 0;
    }
    ssize_t got = read(port->descriptor, data, size);
    if (got > 0)
        return got;
    if (got == 0)
        errno = ECONNRESET;
    return errno == EAGAIN || errno == EINTR ? 0 : -1;
}

void port_write(const struct port *port, const void *data, size_t size)
{
    if (port->descriptor < 0)
        return;
    if (port_is_stream(port))
        (void)!write(port->descriptor, data, size);
    else if (port->peer.size)
        sendto(port->descriptor, data, size, 0, (const struct sockaddr *)&port->peer.storage,
               port->peer.size);
}
