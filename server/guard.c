#include "guard.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

/* Any port will do, since a tunnel may have another. */
static bool names_loopback(const char *host)
{
    char name[INET6_ADDRSTRLEN + 2] = "";
    size_t length = *host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    if (length >= sizeof name || length > strlen(host))
        return false;
    const char *port = host + length;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
        return false;
    memcpy(name, host, length);
    struct in_addr address;
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0 ||
           (inet_pton(AF_INET, name, &address) == 1 &&
            ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : nullptr;
}

bool check_host_and_origin(request *r)
{
    const char *host = request_header(r, MHD_HTTP_HEADER_HOST);
    const char *origin = request_header(r, MHD_HTTP_HEADER_ORIGIN);
    /* A site can point its own name at this computer. That gains it nothing against a token, and
     * a server with one is reached under names that it cannot know. */
    if (!*r->server->settings.token && !(host && names_loopback(host)))
        return refuse(r, MHD_HTTP_FORBIDDEN,
                      "the Host must be localhost or 127.0.0.1; any other needs --token-file");
    if (!origin)
        return true;
    const char *site = after_prefix(origin, "http://");
    site = site ? site : after_prefix(origin, "https://");
    return (site && host && strcasecmp(site, host) == 0) ||
           refuse(r, MHD_HTTP_FORBIDDEN, "the Origin must be this server's own");
}

/* Takes as long wherever the two differ. */
static bool is_token(const char *given, const char *token)
{
    if (!given)
        return false;
    size_t length = strlen(token), n_given = strlen(given);
    volatile size_t difference = length ^ n_given;
    for (size_t i = 0; i < n_given; i++)
        difference |= (unsigned char)(given[i] ^ token[i % length]);
    return difference == 0;
}

bool check_token(request *r)
{
    const char *token = r->server->settings.token;
    if (!*token)
        return true;
    const char *credentials = request_header(r, MHD_HTTP_HEADER_AUTHORIZATION);
    /* GPTZero's clients send the second. */
    return is_token(credentials ? after_prefix(credentials, "Bearer ") : nullptr, token) ||
           is_token(request_header(r, "X-Api-Key"), token) ||
           refuse(r, MHD_HTTP_UNAUTHORIZED,
                  "this server needs its token, as \"Authorization: Bearer TOKEN\"");
}
