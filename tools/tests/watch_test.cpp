// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "watch/metrics.h"
#include "watch/tracker.h"

#include <gmock/gmock.h>
#include <malloc.h>
#include <nlohmann/json.hpp>

namespace kcmping::watch {
namespace {

using testing::HasSubstr;
using testing::Not;
using Kind = News::Kind;

constexpr Time dawn{1000s};

/// A tracker on a simulated path. A lost ping is repeated after 540 ms, and a lost request never.
class Simulation {
public:
    explicit Simulation(Span interval = 10ms, size_t routes = 1)
        : tracker(interval, dawn), interval_(interval)
    {
        tracker.set_routes(routes, dawn);
    }

    void run(Span length)
    {
        for (const Time end = now + length; now < end; now += tick) {
            for (auto& [serial, link] : links_)
                move(link);
            if (now >= tracker.next_look() && !suspended)
                look();
        }
    }

    void black_out(Span length)
    {
        cut = true;
        run(length);
        cut = false;
    }

    /// Ends every connection.
    void hang_up(const std::string& reason)
    {
        for (auto& [serial, link] : links_)
            link.failure = reason;
    }

    std::vector<News> told(Kind kind) const
    {
        auto found = news;
        std::erase_if(found, [kind](const News& item) { return item.kind != kind; });
        return found;
    }

    Tracker tracker;
    Time now = dawn;
    Span tick = 1ms;
    Span rtt = 1ms;
    bool cut = false;
    bool frozen = false;    ///< Nothing moves, and nothing is lost.
    bool suspended = false; ///< The tracker gets no looks.
    std::string refusal;    ///< What new connections fail with.
    std::optional<size_t> dead_route;
    std::vector<News> news;
    size_t most_links = 0;

private:
    struct Link {
        Time next;
        Time sent;
        Step step = Step::connecting;
        bool lost = false;
        std::string failure;
        std::vector<Echo> echoes;
    };

    void move(Link& link)
    {
        if (now < link.next || link.lost || frozen || !link.failure.empty())
            return;
        if (link.step == Step::connecting) {
            link = {now + rtt, now, cut ? Step::connecting : Step::connected, cut, refusal};
        } else if (cut) {
            link.next = now + 540ms;
        } else {
            link.echoes.push_back({now, now - link.sent});
            link.sent = std::max(now, link.sent + interval_);
            link.next = link.sent + rtt;
        }
    }

    void look()
    {
        for (auto& [serial, link] : links_) {
            if (!tracker.awaits(serial, now))
                continue;
            tracker.progressed(serial, link.step, now);
            for (const Echo& echo : std::exchange(link.echoes, {}))
                tracker.answered(serial, echo);
            if (!link.failure.empty())
                tracker.failed(serial, {link.failure}, now);
        }
        tracker.advance(now);
        std::erase_if(links_, [this](const auto& entry) { return !tracker.wants(entry.first); });
        if (const auto route = tracker.take_turn(now, 0s)) {
            links_[++serials_] = {.next = now + rtt, .lost = route == dead_route};
            tracker.started(serials_, *route, now);
        }
        most_links = std::max(most_links, links_.size());
        std::ranges::move(tracker.take_news(), std::back_inserter(news));
    }

    Span interval_;
    std::map<Serial, Link> links_;
    Serial serials_ = 0;
};

TEST(Watch, AHealthyHostIsUpOnceOverOneConnection)
{
    Simulation path;
    path.run(2s);
    ASSERT_EQ(path.told(Kind::up).size(), 1U);
    EXPECT_EQ(path.news.front().kind, Kind::up);
    EXPECT_FALSE(path.news.front().outage);
    EXPECT_EQ(path.told(Kind::sample).size(), path.news.size() - 1);
    EXPECT_EQ(path.most_links, 1U);
    EXPECT_EQ(availability(path.tracker.tally()), 1.0);
    EXPECT_EQ(loss(path.tracker.tally()), 0.0);
}

TEST(Watch, TimesOutagesOfAnyLengthWithinItsBoundsAnd100Milliseconds)
{
    for (Span length = 200ms; length < 40s; length += 37ms + length / 9) {
        SCOPED_TRACE(length / 1ms);
        Simulation path;
        path.run(200ms + length % 61ms);
        path.black_out(length);
        path.run(1s);

        ASSERT_EQ(path.told(Kind::down).size(), 1U);
        const Length outage = path.told(Kind::up).back().outage.value_or(Length{});
        EXPECT_LE(outage.least, length);
        EXPECT_GE(outage.most, length);
        EXPECT_LE(outage.uncertainty(), 100ms);
        EXPECT_LE(path.most_links, 24U);
        EXPECT_EQ(path.tracker.tally().down, outage.estimate());
        EXPECT_NEAR(path.tracker.tally().lost, length / 10ms, 10);
        EXPECT_TRUE(path.told(Kind::stall).empty());
        EXPECT_LT(path.tracker.tally().most_rtt, 100ms);
    }
}

TEST(Watch, SaysDownWithinASecondAndHasNoSampleUntilUp)
{
    Simulation path;
    path.run(1s);
    path.black_out(1s);
    ASSERT_EQ(path.news.back().kind, Kind::down);
    EXPECT_EQ(path.news.back().reason.reason, "timeout");
    EXPECT_LT(std::chrono::abs(path.news.back().at - (dawn + 1s)), 50ms);
    path.news.clear();
    path.run(1s);
    EXPECT_EQ(path.news.at(0).kind, Kind::up);
}

TEST(Watch, ARetransmissionIsAStallWhoseTimerIsShownApart)
{
    Simulation path;
    path.run(1s);
    path.black_out(15ms);
    path.run(2s);
    const auto stalls = path.told(Kind::stall);
    ASSERT_EQ(stalls.size(), 1U);
    EXPECT_GE(stalls[0].rtt, 540ms);
    EXPECT_LT(stalls[0].silence, 100ms);
    EXPECT_EQ(path.tracker.tally().outages, 0U);
}

TEST(Watch, AFullServerDoesNotMakeAnOutageOfAStall)
{
    Simulation path;
    path.run(1s);
    path.refusal = "busy";
    path.black_out(15ms);
    path.run(2s);
    EXPECT_EQ(path.tracker.tally().stalls, 1U);
    EXPECT_EQ(path.tracker.tally().outages, 0U);
}

TEST(Watch, ABusyHostRaisesNoAlarm)
{
    Simulation path;
    for (const auto& [pause, here_too] : {std::pair{400ms, false}, {1900ms, true}}) {
        path.run(1s);
        path.frozen = true;
        path.run(100ms);
        path.suspended = here_too;
        path.run(pause - 100ms);
        path.suspended = false;
        path.run(1ms);
        path.frozen = false;
    }
    path.run(1s);
    EXPECT_GT(path.tracker.tally().most_rtt, 1800ms);
    EXPECT_EQ(path.tracker.tally().stalls + path.tracker.tally().outages, 0U);
}

TEST(Watch, ASlowPathIsNotDown)
{
    Simulation path;
    path.rtt = 800ms;
    path.run(10s);
    EXPECT_GT(path.tracker.tally().answered, 5U);
    EXPECT_EQ(path.tracker.tally().stalls + path.tracker.tally().outages, 0U);
}

TEST(Watch, OneAddressThatAnswersIsEnough)
{
    Simulation path(10ms, 2);
    path.dead_route = 0;
    path.run(3s);
    EXPECT_EQ(path.tracker.tally().up, true);
    EXPECT_EQ(path.tracker.tally().outages, 0U);
}

TEST(Watch, AHostThatIsNeverUpHasNoAvailability)
{
    Simulation path(1s);
    path.black_out(10s);
    path.tracker.finish(path.now, std::nullopt);
    EXPECT_EQ(path.tracker.tally().outages, 1U);
    EXPECT_EQ(availability(path.tracker.tally()), 0.0);
    EXPECT_EQ(path.tracker.tally().lost, 10U);
}

TEST(Watch, TimeWithoutALeaseIsNotCounted)
{
    Simulation path;
    path.run(1s);
    path.suspended = true;
    path.hang_up("lease_expired");
    path.run(10s);
    path.suspended = false;
    path.run(1s);
    EXPECT_FALSE(path.tracker.is_searching());
    EXPECT_EQ(path.tracker.tally().outages, 0U);
    EXPECT_LT(path.tracker.tally().watched, 3s);
}

TEST(Watch, NoLaterOutageHidesDamagedData)
{
    Simulation path;
    for (const char* reason : {"corrupt", "peer_gone"}) {
        path.run(1s);
        path.hang_up(reason);
    }
    path.run(1s);
    EXPECT_EQ(path.told(Kind::down).at(1).reason.reason, "peer_gone");
    EXPECT_EQ(path.tracker.tally().failure.value_or(Failure{}).reason, "corrupt");
}

TEST(Watch, MemoryIsFlatOver10000Reconnections)
{
    Simulation path(50ms);
    path.tick = 25ms;
    size_t before = 0;
    for (int round = 0; round <= 10'000; ++round) {
        path.run(150ms);
        path.hang_up("peer_gone");
        path.news.clear();
        before = round == 100 ? mallinfo2().uordblks : before;
    }
    EXPECT_EQ(path.tracker.tally().outages, 10'000U);
    EXPECT_LT(mallinfo2().uordblks, before + 16384);
}

TEST(Watch, CountsTimesInTheModulesBuckets)
{
    Histogram histogram;
    for (const uint64_t ns : {1007, 127, 128, 1000})
        add_time(histogram, ns);
    EXPECT_EQ(histogram, (Histogram{{127, 127, 1}, {128, 129, 1}, {1000, 1007, 2}}));
    EXPECT_EQ(count_up_to(histogram, 999), 2U);
}

TEST(Watch, OnlyTheUpAfterAnOutageHasItsLength)
{
    const auto line = [](const News& news) {
        return nlohmann::json::parse(news_json({"node2", "ib_cm"}, news, WallTime(1500ms)));
    };
    EXPECT_FALSE(line({Kind::up}).contains("outage_ns"));
    const auto up = line({.kind = Kind::up, .outage = Length{10ns, 30ns}});
    EXPECT_EQ(up["outage_ns"], 20);
    EXPECT_EQ(up["uncertainty_ns"], 10);
    EXPECT_EQ(up["time"], "1970-01-01T00:00:01.500Z");
}

TEST(Watch, ANameStaysTextInALabel)
{
    Outcome outcome{{"a\"} 1\n\\\xff", "ib_cm"}};
    EXPECT_THAT(metrics_text({outcome}), Not(HasSubstr("kcmping_watch_up{")));
    outcome.tally.up = true;
    EXPECT_THAT(split(metrics_text({outcome}), '\n'),
                testing::Contains(R"(kcmping_watch_up{peer="a\"} 1\\x0a\\\\xff",cm="ib_cm"} 1)"));
}

} // namespace
} // namespace kcmping::watch
