#include "model/exchange.h"

str headers_get(const header_list *headers, str name)
{
    VEC_EACH (header, headers)
        if (str_eq_nocase(header->name, name))
            return header->value;
    return (str){0};
}

bool response_is_redirect(const struct response *response)
{
    int status = response->status;
    bool moves = (status >= 300 && status <= 303) || status == 307 || status == 308;
    return moves && headers_get(&response->headers, S("Location")).ptr;
}

enum url_result response_location(const struct response *response, const struct url *url, struct arena *arena,
                                  struct url *location)
{
    return url_parse(arena, headers_get(&response->headers, S("Location")), url, location, NULL);
}

struct response *response_with_decoded_body(struct arena *arena, const struct response *response,
                                            const struct body *body)
{
    struct response *copy = ARENA_NEW(arena, struct response);
    *copy = *response;
    copy->body = *body;
    copy->headers = (header_list){0};
    VEC_EACH (header, &response->headers)
        if (!str_is_one_of(header->name, "Content-Encoding Content-MD5 Digest Content-Digest Repr-Digest"))
            VEC_PUSH_IN(arena, &copy->headers, *header);
    return copy;
}

void response_release(struct response *response)
{
    body_release(&response->body);
    arena_release(&response->arena);
    *response = (struct response){0};
}
