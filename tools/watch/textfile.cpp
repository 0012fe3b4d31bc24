// SPDX-License-Identifier: GPL-2.0-only
#include "watch/textfile.h"

#include "base/console.h"
#include "cli/values.h"
#include "output/saving.h"
#include "watch/metrics.h"

#include <sys/stat.h>
#include <utility>

namespace kcmping::watch {

Textfile::Textfile(const Options& options) : path_(options.get("textfile"))
{
    struct stat old {};
    if (path_.empty() || path_ == "-" || (stat(path_.c_str(), &old) == 0 && !S_ISREG(old.st_mode)))
        throw bad_value(options, "textfile", "must name a regular file");
    check_replaceable(path_);
    // The exporter runs as another user.
    umask(S_IWGRP | S_IWOTH);
}

bool Textfile::is_due(Time now) const
{
    return now >= written_ + (urgent_ ? 500ms : 5s) &&
           (!writing_.valid() || writing_.wait_for(0s) == std::future_status::ready);
}

void Textfile::update(const std::vector<Outcome>& outcomes, Time now)
{
    try {
        if (writing_.valid())
            writing_.get();
        failing_ = false;
    } catch (const Fatal& fatal) {
        if (!std::exchange(failing_, true))
            console::warn(fatal.what());
    }
    written_ = now;
    urgent_ = false;
    writing_ = std::async(std::launch::async,
                          [path = path_, outcomes] { replace_file(path, metrics_text(outcomes)); });
}

void Textfile::finish(std::vector<Outcome> outcomes)
{
    if (writing_.valid())
        writing_.wait();
    for (Outcome& outcome : outcomes)
        outcome.tally.up.reset();
    replace_file(path_, metrics_text(outcomes));
}

} // namespace kcmping::watch
