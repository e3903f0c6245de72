/* The lines of config and contract files. inih would not do: it leaves out a section without keys,
 * cuts a section's name after 49 bytes, and ends it at the first ']', which a glob may hold. */
#ifndef KERF_BASE_INI_H
#define KERF_BASE_INI_H

/* Each points into the line. All are NULL for a blank line or a comment. */
typedef struct {
    char *section;
    char *key;   /* in lower case */
    char *value; /* NULL if the line has no '=' */
} kerf_ini_line;

/* Cuts the line up. A comment starts with '#' or ';', at the start of the line or after a blank. */
kerf_ini_line kerf_ini_split(char *line);

/* Both change the text in place. */
char *kerf_unquote(char *text);
char *kerf_lower(char *text);

#endif
