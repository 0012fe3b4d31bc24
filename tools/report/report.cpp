// SPDX-License-Identifier: GPL-2.0-only
#include "report/report.h"

#include "base/console.h"
#include "base/text.h"
#include "output/explanation.h"
#include "output/saving.h"
#include "report/json_output.h"
#include "report/junit_output.h"
#include "report/page.h"
#include "report/terminal.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace kcmping::report {
namespace {

bool is_same_path(const std::string& one, const std::string& other)
{
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::path first = fs::weakly_canonical(fs::absolute(one), error);
    return !error && first == fs::weakly_canonical(fs::absolute(other), error);
}

void check_files(const Request& request)
{
    if (std::ranges::count(request.files, standard_stream) > 1)
        throw usage_error("standard input can be read only once");
    if (request.page)
        check_output(*request.page, "-o", "HTML page", request.files);
    if (!request.junit)
        return;
    check_output(*request.junit, "--junit", "XML file", request.files);
    if (request.page && is_same_path(*request.page, *request.junit))
        throw usage_error("-o and --junit name the same file");
    check_replaceable(*request.junit);
}

Survey read_survey(const std::vector<std::string>& files)
{
    std::vector<Input> inputs;
    for (const auto& file : files) {
        inputs.push_back(parse_input(input_name(file), open_input(file)));
        console::err(stray_warnings(inputs.back()));
    }
    return survey_of(std::move(inputs));
}

/// A gate that has failed must not exit with 4 for want of gnuplot.
void add_failure(Answer& answer, const Failure& failure)
{
    if (answer.failure && !outranks(status_of(failure), status_of(*answer.failure)))
        console::err(explain(failure));
    else
        answer.failure = failure;
}

Answer tell(const Request& request, const Survey& survey, const Findings& findings)
{
    Answer answer{terminal_summary(findings),
                  findings.gate ? findings.gate->failure : std::nullopt};
    std::vector<std::string> written;
    if (request.junit) {
        replace_file(*request.junit, junit_of(survey, findings));
        written.push_back(*request.junit);
    }
    try {
        if (request.page == standard_stream)
            return {page_of(survey, findings), answer.failure};
        if (request.page) {
            replace_file(*request.page, page_of(survey, findings));
            written.push_back(*request.page);
        }
    } catch (const Fatal& fatal) {
        add_failure(answer, fatal.failure());
        if (!findings.gate || request.page == standard_stream)
            answer.text.clear();
    }
    if (request.json)
        answer.text = json_of(answer.failure, survey, findings);
    else if (!written.empty() && !answer.text.empty())
        answer.text += fmt::format("\nWrote {}\n", printable(join(written, " and ")));
    return answer;
}

} // namespace

Answer make(const Request& request)
{
    check_files(request);
    Survey survey;
    Findings findings;
    try {
        survey = read_survey(request.files);
        findings = findings_of(survey, request.max_regression);
    } catch (const Fatal& fatal) {
        // The file of an earlier job would pass for this one's.
        if (request.junit)
            replace_file(*request.junit, junit_of(fatal.failure()));
        throw;
    }
    return tell(request, survey, findings);
}

ExitStatus status_of(const Failure& failure)
{
    return failure.reason == undecided_reason ? ExitStatus::cannot_run : exit_status(failure);
}

} // namespace kcmping::report
