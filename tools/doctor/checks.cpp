// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/checks.h"

namespace kcmping {
namespace {

void run_checks(Exam& exam)
{
    if (!check_contact(exam))
        return;
    check_mtu(exam);
    if (exam.can_stream) {
        check_data(exam);
        check_loss(exam);
        check_rate(exam);
    } else {
        exam.begin("loss");
        exam.warn("loss and rate cannot be measured while large packets are dropped",
                  "mend the MTU, and run doctor again");
    }
    check_cms(exam);
    check_classes(exam);
    // A server with --once has been waiting for a last run.
    Settings last = one_ping();
    last["more"] = "0";
    exam.run_all({exam.probe(exam.cm, last)});
}

} // namespace

void examine(Fabric& fabric, const Options& options, Report& report)
{
    Exam exam(fabric, options, report);
    try {
        run_checks(exam);
    } catch (const ExamBroken& broken) {
        Finding finding = broken.finding;
        finding.message.insert(0, "the link worked at first, and then failed: ");
        exam.find(finding);
    } catch (const OutOfTime&) {
        const char* message = "there was no time left for this check, or for those after it";
        if (exam.has_findings())
            exam.warn(message, "mend what was found, and run doctor again");
        else
            exam.find({"timeout",
                       {},
                       message,
                       "the link or a host is very slow, or stalls: see \"kcmping watch\""});
    }
    report_damage(exam);
}

} // namespace kcmping
