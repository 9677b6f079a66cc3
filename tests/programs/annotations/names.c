/* Names that are markup, separators or no text at all, wherever a program can give one. */
#include <sonde/annotate.h>

int main(void)
{
    char every_byte[256] = "";
    for (int i = 1; i < 256; i++)
        every_byte[i - 1] = (char)i;
    const char *const names[] = {every_byte, "</script><!--", "]]>&amp;'\"",
                                 "a;b 1\nc", "bad\xff",       "bad\xfe"};
    for (int i = 0; i < 6; i++) {
        sonde_begin(names[i]);
        sonde_parameter(names[i], names[i]);
        sonde_value(sonde_metric(names[i], names[i], SONDE_SUM), i + 1);
        sonde_metadata(names[i], names[i]);
        sonde_topology_t line = sonde_topology(names[i], 1);
        sonde_axis(line, names[i], 1, 0);
        sonde_position(line, 1, (int[]){0});
        sonde_end(names[i]);
    }
    return 0;
}
