// SPDX-License-Identifier: GPL-2.0-only
// Whether data arrives as it was sent.
#include "base/units.h"
#include "doctor/checks.h"

#include <fmt/format.h>
#include <utility>

namespace kcmping {

void report_damage(Exam& exam)
{
    if (!exam.damage || std::exchange(exam.damage_reported, true))
        return;
    Finding finding = *exam.damage;
    if (finding.direction.out || finding.direction.back)
        finding.message = fmt::format("data is damaged on its way {}: {}",
                                      direction_phrase(finding.direction), finding.message);
    exam.begin("data");
    exam.find(finding);
}

void check_data(Exam& exam)
{
    exam.begin("data");
    uint64_t bytes = 0;
    for (const Way way : both_ways) {
        const Settings settings{{"verify", "1"}, {"duration", "0.3"}, {"ack_timeout", "16"}};
        bytes += exam.run(writes(way, stream_message_bytes, settings)).snapshot.count("bytes");
    }
    if (exam.damage)
        report_damage(exam);
    else if (bytes == 0)
        exam.warn("too little got through to be checked", "run \"kcmping bw --verify\"");
    else
        exam.pass(format_size(bytes) + " arrived intact");
}

} // namespace kcmping
