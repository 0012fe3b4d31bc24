// SPDX-License-Identifier: GPL-2.0-only
#include "report/options.h"

#include "base/spelling.h"
#include "base/text.h"
#include "report/files.h"
#include "result/failure.h"

#include <array>
#include <charconv>
#include <cmath>
#include <getopt.h>

namespace kcmping::report {
namespace {

Fatal bad_request(const std::string& message)
{
    return {"usage", printable(message), "kcmping report --help"};
}

Fatal unknown_option(const std::string& word)
{
    const std::string guess =
        nearest(word, {"--help", "--output", "--max-regression", "--json", "--junit"});
    return bad_request("report has no option " + word +
                       (guess.empty() ? "" : "; did you mean " + guess + '?'));
}

/// The options that have no letter.
enum : int { max_regression_option = 256, json_option, junit_option };

Fatal missing_value(int option)
{
    if (option == max_regression_option)
        return bad_request("--max-regression needs a PERCENT");
    return bad_request(option == junit_option ? "--junit needs the name of the FILE"
                                              : "-o/--output needs the name of the PAGE");
}

double parse_percent(const std::string& word)
{
    const char* const last = word.data() + word.size() - (word.ends_with('%') ? 1 : 0);
    double percent = 0;
    const auto [end, error] = std::from_chars(word.data(), last, percent, std::chars_format::fixed);
    if (error != std::errc{} || end != last || !std::isfinite(percent) || std::signbit(percent))
        throw bad_request("--max-regression takes a percentage such as 5 or 2.5%, not \"" + word +
                          '"');
    return percent;
}

void check_request(const Request& request)
{
    if (request.files.empty())
        throw bad_request("FILE is required");
    if (request.max_regression && request.files.size() != 2)
        throw bad_request("--max-regression takes two files, the one from before the change and "
                          "the one from after, and not " +
                          std::to_string(request.files.size()));
    if (request.json && request.page == standard_stream)
        throw bad_request("--json and -o - cannot both have standard output");
    if (request.junit == standard_stream)
        throw bad_request("--junit takes the name of a file, and not -");
}

} // namespace

const char* const help_text = R"(Sum up saved --json results, plot them, or fail on a regression
Usage: kcmping report [OPTIONS] FILE...

Arguments:
  FILE                        What --json printed; - is standard input

Options:
  -h,--help                   Print this help
  -o,--output PAGE            The HTML page to write; - is standard output. The default is
                              report.html, or none with any of the options below
  --max-regression PERCENT    Exit with 1 if the second FILE is more than this much worse than the
                              first, or has a failed or missing test; with 4 if it cannot be told
  --json                      Print one JSON document in place of the summary
  --junit FILE                Also write the results as JUnit XML

Examples:
  kcmping report results.json
  kcmping report before.json after.json -o change.html
  kcmping report before.json after.json --max-regression 5 --junit gate.xml
)";

Request parse_request(std::vector<std::string> arguments)
{
    constexpr std::array<option, 6> names{
        {{"help", no_argument, nullptr, 'h'},
         {"output", required_argument, nullptr, 'o'},
         {"max-regression", required_argument, nullptr, max_regression_option},
         {"json", no_argument, nullptr, json_option},
         {"junit", required_argument, nullptr, junit_option},
         {}}};
    // The "-" has operands returned in their place, as 1, and the ":" leaves messages to us.
    constexpr const char* letters = "-:ho:";
    arguments.insert(arguments.begin(), "kcmping-report");
    const std::vector<char*> words = argument_vector(arguments);
    const int count = static_cast<int>(arguments.size());

    Request request;
    optind = 0;
    // getopt_long() would take "-output" to name a page "utput".
    for (int found = 0;
         (found = getopt_long_only(count, words.data(), letters, names.data(), nullptr)) != -1;) {
        if (found == 1)
            request.files.emplace_back(optarg);
        else if (found == 'o')
            request.page = optarg;
        else if (found == max_regression_option)
            request.max_regression = parse_percent(optarg);
        else if (found == json_option)
            request.json = true;
        else if (found == junit_option)
            request.junit = optarg;
        else if (found == 'h')
            return {.help = true};
        else if (found == ':')
            throw missing_value(optopt);
        else
            throw unknown_option(arguments[optind - 1]);
    }
    request.files.insert(request.files.end(), arguments.begin() + optind, arguments.end());
    check_request(request);
    if (!request.page && !request.max_regression && !request.json && !request.junit)
        request.page = "report.html";
    return request;
}

} // namespace kcmping::report
