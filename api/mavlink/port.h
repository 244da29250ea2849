/* The four transports of a link, each as one non-blocking descriptor. */
#pragma once

#include <sys/socket.h>
#include <sys/types.h>
#include <termios.h>

#include "models/base/fault.h"

enum transport { TRANSPORT_UDP, TRANSPORT_UDPIN, TRANSPORT_TCP, TRANSPORT_SERIAL };

struct port_address {
    struct sockaddr_storage storage;
    socklen_t size; /* 0 for none */
};

struct port {
    enum transport transport;
    struct port_address address;
    char device[256];
    speed_t speed;
    int descriptor;           /* -1 while closed */
    struct port_address from; /* of the last datagram */
    struct port_address peer; /* where datagrams go */
};

/* text is what follows NAME= in the option. Looks the host up. */
bool port_parse(const char *text, struct port *port, struct fault *fault);
const char *port_transport_name(const struct port *port);
bool port_is_stream(const struct port *port);

/* Sets errno on failure. A TCP connection is only begun. */
bool port_open(struct port *port);
void port_close(struct port *port);
/* The size read, which is 0 when nothing waits; or -1 and errno when the port has broken. */
ssize_t port_read(struct port *port, void *data, size_t size);
/* What does not fit at once is lost, as on a radio. */
void port_write(const struct port *port, const void *data, size_t size);
