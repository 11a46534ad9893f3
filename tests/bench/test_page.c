#include "bench/reports.h"

#include <stdio.h>
#include <string.h>

#define EXAMPLES "\"$GPURUN_TEST_SOURCE\"/docs/reports/*.json"
// No name resolves, so the browser is offline.
#define CHROMIUM                                                                                   \
    "HOME=$PWD XDG_CACHE_HOME=$PWD chromium --headless --no-sandbox --disable-gpu "                \
    "--user-data-dir=profile --host-resolver-rules='MAP * ~NOTFOUND' file://$PWD/page.html "

static void require_chromium(void)
{
    cli(0, "command -v chromium || true");
    if (!cli_stdout()[0])
        skip();
}

static int count_of(const char *part)
{
    int count = 0;
    for (const char *at = cli_stdout(); (at = strstr(at, part)); at++)
        count++;
    return count;
}

static void make_page(const char *reports)
{
    cli(0, "gpurun report %s --output=page.html >/dev/null && cat page.html", reports);
}

TEST(has_every_section_and_needs_nothing_else)
{
    make_page(EXAMPLES);
    static const char *const sections[] = {"ranking>", "roofline>", "sizes>", "cpu>", "probes>"};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        assert_int_equal(count_of(sections[i]) >= 2, true); // a heading and its link
    assert_int_equal(count_of("class='card device'"), 2);
    assert_int_equal(count_of("href="), count_of("href=#"));
    static const char *const unwanted[] = {"src=", "url(",  "@import", "<script",
                                           "=nan", "=-nan", "=inf"};
    for (size_t i = 0; i < COUNT_OF(unwanted); i++)
        expect(count_of(unwanted[i]) == 0, "the page has %s", unwanted[i]);
}

TEST(ranks_many_nodes_and_shows_their_failures)
{
    for (int node = 0; node < 20; node++) {
        char path[32], host[32];
        snprintf(path, sizeof path, "%02d.json", node);
        snprintf(host, sizeof host, "rack-%02d", node);
        add_report(path, (made_up){.host = host,
                                   .samples = node == 3   ? "4"
                                              : node == 7 ? "1"
                                                          : "2"});
        add_report(path, (made_up){.host = host, .samples = "9", .name = "add/f32/64"});
        add_report(path,
                   (made_up){.host = host, .samples = node == 5 ? NULL : "1", .name = "scan/9"});
    }
    make_page("*.json");
    assert_contains(cli_stdout(), "<b>scan/9 failed</b>");
    assert_int_equal(count_of("class='card device'"), 20);
    assert_int_equal(count_of("class=c1"), 0); // one model, one colour
    cli(0, "grep 'class=place' page.html | sed -n '1p; $p' | sed 's/<[^>]*>/ /g' | tr -s ' '");
    assert_contains(cli_stdout(), " 1 Card rack-07 the fastest overall 1,000 1×");
    assert_contains(cli_stdout(), " 20 Card rack-03 4× the time of the fastest 250 4×");
}

TEST(lets_no_broken_node_spoil_the_page)
{
    for (int node = 0; node < 9; node++) {
        char host[32];
        snprintf(host, sizeof host, "rack-%d", node);
        for (int size = 1; size <= 12; size++) {
            char name[32];
            snprintf(name, sizeof name, "add/f32/%d", size);
            bool fails = node == 0 || (node == 8 && size == 12);
            add_report("a.json", (made_up){name, fails ? NULL : "1", .host = host});
        }
    }
    files_write_text("b.json", "{\"schema\": 1, \"host\": {\"name\": \"rack-4\"}, \"probes\": [{"
                               "\"name\": \"banks\", \"device\": {\"name\": \"Card\"},"
                               "\"status\": \"failed\", \"reason\": \"no\"}]}");
    make_page("a.json b.json");
    assert_int_equal(count_of("class=alert"), 3);
    assert_contains(cli_stdout(), "<b>add/f32/1 and 11 more failed</b>");
    assert_contains(cli_stdout(), "<b>banks failed</b>");
    assert_contains(cli_stdout(), "<h3>banks</h3>"); // though the first node has no probes
    assert_contains(cli_stdout(), "<th class=figure title='add/f32/12'>");
    assert_int_equal(count_of("'figure failed'"), 2);
}

TEST(joins_a_device_only_where_its_reports_differ_in_cases)
{
    add_report("before.json", (made_up){.samples = "2"});
    add_report("after.json", (made_up){.samples = "1"});
    add_report("other.json", (made_up){.samples = "1", .name = "scan/9"});
    cli(0, "gpurun report before.json other.json --output=page.html");
    assert_field("pages.0.devices", "1");
    make_page("before.json after.json");
    assert_contains(cli_stdout(), "Card <small>after.json</small>");
}

TEST(loses_no_file)
{
    add_report("a.json", (made_up){.samples = "1"});
    files_write_text("page.html", "old");
    assert_cli_refuses(2, "--output", "gpurun report a.json");
    assert_cli_refuses(2, "would replace", "gpurun report a.json --output=./a.json");
    assert_cli_refuses(2, "HTML", "gpurun report --output b.json a.json");
    assert_cli_refuses(2, "absent.json", "gpurun report a.json absent.json --output=page.html");
    assert_file_holds("page.html", "old");
}

TEST(keeps_text_as_text_in_a_browser)
{
    require_chromium();
    const char *markup = "</title></svg>'\\\"><u>&amp;%s";
    add_report("<u>.json", (made_up){markup, "1", .device = markup, .host = markup});
    add_report("b.json", (made_up){markup, .device = markup});
    cli(0, "sed -E 's/\"(label|unit|title|finding|driver|path|largest)\":\\s*\"/&<u>/g' " EXAMPLES
           " > c.json");
    make_page("*.json --title='<u>'");
    cli(0, CHROMIUM "--dump-dom | sed -E 's/=\"[^\"]*\"//g'"); // without the attributes' values
    assert_int_equal(count_of("<u>"), 0);
    assert_contains(cli_stdout(), "&lt;/title&gt;&lt;/svg&gt;'\"&gt;&lt;u&gt;&amp;amp;%s");
    assert_contains(cli_stdout(), "<dd>&lt;u&gt;.json</dd>");
    assert_contains(cli_stdout(), "</footer>");
}

// Of a screenshot, the shares of its bytes that are dark and light.
static void look(const char *option, double *dark, double *light)
{
    cli(0, CHROMIUM "--window-size=1280,900 --screenshot=shot.png %s", option);
    host_array shot;
    expect(array_load("shot.png", 0, &shot), "cannot read the screenshot");
    *dark = *light = 0;
    for (size_t i = 0; i < shot.count; i++) {
        uint8_t level = ((const uint8_t *)shot.data)[i];
        *dark += (level < 64) / (double)shot.count;
        *light += (level > 192) / (double)shot.count;
    }
    array_free(&shot);
}

TEST(follows_the_colour_scheme)
{
    require_chromium();
    make_page(EXAMPLES);
    double dark, light;
    look("", &dark, &light);
    expect(light > 0.9 && dark > 0.002, "the light page is %g light and %g dark", light, dark);
    look("--blink-settings=preferredColorScheme=0", &dark, &light);
    expect(dark > 0.9 && light > 0.002, "the dark page is %g light and %g dark", light, dark);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(has_every_section_and_needs_nothing_else),
        files_test(ranks_many_nodes_and_shows_their_failures),
        files_test(lets_no_broken_node_spoil_the_page),
        files_test(joins_a_device_only_where_its_reports_differ_in_cases),
        files_test(loses_no_file),
        files_test(keeps_text_as_text_in_a_browser),
        files_test(follows_the_colour_scheme),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
