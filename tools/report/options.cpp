// SPDX-License-Identifier: GPL-2.0-only
#include "report/options.h"

#include "base/spelling.h"
#include "base/text.h"
#include "result/failure.h"

#include <array>
#include <getopt.h>

namespace kcmping::report {
namespace {

Fatal bad_request(const std::string& message)
{
    return {"usage", printable(message), "kcmping report --help"};
}

Fatal unknown_option(const std::string& word)
{
    const std::string guess = nearest(word, {"--help", "--output"});
    return bad_request("report has no option " + word +
                       (guess.empty() ? "" : "; did you mean " + guess + '?'));
}

} // namespace

const char* const help_text = R"(Make one HTML page, with plots, from saved --json results
Usage: kcmping report [OPTIONS] FILE...

Arguments:
  FILE                        What --json printed; - is standard input

Options:
  -h,--help                   Print this help
  -o,--output PAGE            The file to write (default report.html); - is standard output

Examples:
  kcmping report results.json
  kcmping report before.json after.json -o change.html
)";

Request parse_request(std::vector<std::string> arguments)
{
    constexpr std::array<option, 3> names{
        {{"help", no_argument, nullptr, 'h'}, {"output", required_argument, nullptr, 'o'}, {}}};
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
            request.output = optarg;
        else if (found == 'h')
            return {.help = true};
        else if (found == ':')
            throw bad_request("-o/--output needs the name of the PAGE");
        else
            throw unknown_option(arguments[optind - 1]);
    }
    request.files.insert(request.files.end(), arguments.begin() + optind, arguments.end());
    if (request.files.empty())
        throw bad_request("FILE is required");
    return request;
}

} // namespace kcmping::report
