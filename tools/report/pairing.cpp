// SPDX-License-Identifier: GPL-2.0-only
#include "report/pairing.h"

#include <algorithm>

namespace kcmping::report {
namespace {

/// By the data sets of the two sides.
using PairGroups = std::map<std::pair<size_t, size_t>, std::vector<Pair>>;

void add_pair(PairGroups& groups, const Measurement* before, const Measurement* after)
{
    groups[{before->dataset, after->dataset}].push_back({before, after});
}

void pair_files(const Selection& same_test_and_cm, PairGroups& groups)
{
    std::map<Link, const Measurement*> first;
    for (const Measurement* measurement : same_test_and_cm)
        if (const auto [place, added] = first.emplace(measurement->link, measurement); !added)
            add_pair(groups, place->second, measurement);
    // Two lone results are meant to be compared, even if a host or an address has changed.
    if (same_test_and_cm.size() == 2 && first.size() == 2 &&
        same_test_and_cm[0]->dataset != same_test_and_cm[1]->dataset)
        add_pair(groups, same_test_and_cm[0], same_test_and_cm[1]);
}

/// Which data sets have each test, link and CM.
class Coverage {
public:
    explicit Coverage(const Survey& survey) : by_dataset_(survey.datasets.size())
    {
        for (const Measurement& one : survey.measurements) {
            auto& holders = holders_[key_of(one)];
            holders.insert(one.dataset);
            for (const size_t other : holders)
                overlapping_.insert(std::minmax(one.dataset, other));
            by_dataset_[one.dataset].push_back(&one);
        }
    }

    /// What one data set has and the other lacks. The other may be only a part of what was run at
    /// its time, so it lacks nothing that is in a third with which it has no test in common.
    Selection only_in(size_t one, size_t other, const std::vector<Pair>& pairs) const
    {
        std::set<const Measurement*> paired;
        for (const Pair& pair : pairs)
            paired.insert({pair.before, pair.after});
        const auto stands_in = [&](size_t holder) {
            return holder == other ||
                   (holder != one && !overlapping_.contains(std::minmax(holder, other)));
        };
        Selection lone;
        for (const Measurement* measurement : by_dataset_[one])
            if (!paired.contains(measurement) &&
                std::ranges::none_of(holders_.at(key_of(*measurement)), stands_in))
                lone.push_back(measurement);
        return lone;
    }

private:
    using Key = std::tuple<Test, Link, std::string>;

    static Key key_of(const Measurement& one) { return {one.test, one.link, one.cm}; }

    std::map<Key, std::set<size_t>> holders_;
    std::set<std::pair<size_t, size_t>> overlapping_;
    std::vector<Selection> by_dataset_;
};

void pair_cms(const Selection& same_test_and_link, PairGroups& groups)
{
    // A file may have each CM to itself.
    const bool lone = same_test_and_link.size() == 2;
    for (const Measurement* one : same_test_and_link)
        for (const Measurement* other : same_test_and_link)
            if (one->cm == rdma_cm && other->cm == ib_cm &&
                (lone || one->dataset == other->dataset))
                add_pair(groups, one, other);
}

} // namespace

std::vector<Pairing> pairings_of_files(const Survey& survey)
{
    if (survey.datasets.size() < 2)
        return {};
    std::map<std::pair<Test, std::string>, Selection> selections;
    for (const Measurement& measurement : survey.measurements)
        selections[{measurement.test, measurement.cm}].push_back(&measurement);
    PairGroups groups;
    for (const auto& entry : selections)
        pair_files(entry.second, groups);

    const Coverage coverage(survey);
    std::vector<Pairing> pairings;
    for (auto& [datasets, pairs] : groups) {
        const auto [before, after] = datasets;
        std::ranges::sort(pairs, {}, &Pair::after);
        pairings.push_back({before, after, pairs, coverage.only_in(before, after, pairs),
                            coverage.only_in(after, before, pairs)});
    }
    return pairings;
}

std::vector<Pairing> pairings_of_cms(const Survey& survey)
{
    std::map<std::pair<Test, Link>, Selection> selections;
    for (const Measurement& measurement : survey.measurements)
        if (!measurement.from_compare)
            selections[{measurement.test, measurement.link}].push_back(&measurement);
    PairGroups groups;
    for (const auto& entry : selections)
        pair_cms(entry.second, groups);

    std::vector<Pairing> pairings;
    for (const auto& [datasets, pairs] : groups)
        pairings.push_back({datasets.first, datasets.second, pairs});
    return pairings;
}

} // namespace kcmping::report
