/* Classes of ASCII characters, whatever locale the host program has set. */
#ifndef HLD_TEXT_ASCII_H
#define HLD_TEXT_ASCII_H

static inline bool is_ascii(char c)
{
    return (unsigned char)c < 0x80;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* For letters only. */
static inline char to_lower(char c)
{
    return (char)(c | 0x20);
}

static inline bool is_letter(char c)
{
    return is_lower(to_lower(c));
}

static inline bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c);
}

/* White space, and the NUL that follows a clean text. */
static inline bool is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

#endif
