// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "watch/news.h"
#include "watch/subject.h"

/// What a watch prints. Documentation/watch.rst describes both forms.
namespace kcmping::watch {

using WallTime = std::chrono::system_clock::time_point;

/// A host's figures, and what keeps it from passing.
struct Outcome {
    Subject subject;
    Tally tally;
    std::optional<Failure> failure;
};

/// It is empty for a sample.
std::string news_text(const Subject& subject, const News& news, WallTime time);
std::string summary_text(const Outcome& outcome);

std::string news_json(const Subject& subject, const News& news, WallTime time);
std::string summary_json(const Outcome& outcome, const std::vector<std::string>& notes,
                         WallTime time);

} // namespace kcmping::watch
