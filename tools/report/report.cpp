// SPDX-License-Identifier: GPL-2.0-only
#include "report/report.h"

#include "base/console.h"
#include "base/text.h"
#include "output/saving.h"
#include "report/files.h"
#include "report/page.h"
#include "report/terminal.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping::report {

std::string make(const std::vector<std::string>& files, const std::string& output)
{
    if (std::ranges::count(files, standard_stream) > 1)
        throw usage_error("standard input can be read only once");
    check_output(output, files);

    std::vector<Input> inputs;
    for (const auto& file : files) {
        inputs.push_back(parse_input(input_name(file), open_input(file)));
        console::err(stray_warnings(inputs.back()));
    }
    const Survey survey = survey_of(std::move(inputs));
    const Findings findings = findings_of(survey);
    std::string page = page_of(survey, findings);
    if (output == standard_stream)
        return page;
    replace_file(output, page);
    return fmt::format("{}\nWrote {}\n", terminal_summary(findings), printable(output));
}

} // namespace kcmping::report
