// Writes the C file that carries the library's copy of cl/.
//
//   embed OUTPUT.c DIRECTORY NAME..
#include <stdio.h>
#include <stdlib.h>

static int write_contents(FILE *out, const char *directory, const char *name, int number)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *in = fopen(path, "rb");
    if (!in) {
        perror(path);
        return EXIT_FAILURE;
    }
    fprintf(out, "static const unsigned char file_%d[] = {", number);
    for (int byte; (byte = getc(in)) != EOF;)
        fprintf(out, "%d,%s", byte, byte == '\n' ? "\n" : "");
    fputs("0};\n", out);
    int failed = ferror(in);
    return fclose(in) || failed;
}

int main(int argc, char **argv)
{
    FILE *out = argc > 3 ? fopen(argv[1], "w") : NULL;
    if (!out) {
        fputs("usage: embed OUTPUT.c DIRECTORY NAME..\n", stderr);
        return EXIT_FAILURE;
    }
    int failed = 0;
    fputs("#include \"runtime/source.h\"\n", out);
    for (int i = 3; i < argc; i++)
        failed |= write_contents(out, argv[2], argv[i], i);
    fputs("const embedded_file gpurun_embedded_files[] = {\n", out);
    for (int i = 3; i < argc; i++)
        fprintf(out, "{\"%s\", file_%d},\n", argv[i], i);
    fputs("{0}};\n", out);
    return fclose(out) || failed;
}
