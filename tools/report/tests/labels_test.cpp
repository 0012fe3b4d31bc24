// SPDX-License-Identifier: GPL-2.0-only
// No text of a chart may touch another, or leave the picture.
#include "base/text.h"
#include "report/chart.h"
#include "report/lettering.h"
#include "report/page.h"
#include "report/tests/results.h"

#include <regex>

namespace kcmping::report {
namespace {

struct TextBox {
    std::string text;
    double left, top, right, bottom;
};

std::vector<TextBox> text_boxes(const std::string& svg)
{
    static const std::regex label(
        R"re(translate\(([-0-9.]+),([-0-9.]+)\)( rotate)?[^>]*text-anchor="(\w+)">\s*<text>([^<]+)<)re");
    std::vector<TextBox> boxes;
    for (std::sregex_iterator match(svg.begin(), svg.end(), label), end; match != end; ++match) {
        const std::string text = (*match)[5];
        const double x = std::stod((*match)[1]);
        const double y = std::stod((*match)[2]);
        const double width = text_width(text);
        const double lead = (*match)[4] == "start" ? 0 : (*match)[4] == "end" ? width : width / 2;
        if ((*match)[3].matched)
            boxes.push_back({text, x - 11, y + lead - width, x + 3, y + lead});
        else
            boxes.push_back({text, x - lead, y - 11, x - lead + width, y + 3});
    }
    return boxes;
}

void expect_clear(const std::string& svg)
{
    std::smatch size;
    ASSERT_TRUE(std::regex_search(svg, size, std::regex(R"re(viewBox="0 0 (\d+) (\d+)")re")));
    const auto boxes = text_boxes(svg);
    EXPECT_GE(boxes.size(), 3);
    for (auto one = boxes.begin(); one != boxes.end(); ++one) {
        EXPECT_TRUE(one->left >= 0 && one->top >= 0 && one->right <= std::stod(size[1]) &&
                    one->bottom <= std::stod(size[2]))
            << one->text;
        for (auto other = boxes.begin(); other != one; ++other)
            EXPECT_TRUE(one->left >= other->right || other->left >= one->right ||
                        one->top >= other->bottom || other->top >= one->bottom)
                << one->text << " touches " << other->text;
    }
}

TEST(ReportLabels, TicksStandClearOverAnyRange)
{
    struct Range {
        Axis axis;
        double least, most;
    };
    for (const auto& [axis, least, most] :
         {Range{{"whole round trip", Quantity::ns, true}, 1, 1e12},
          Range{{"whole round trip", Quantity::ns}, 1, 1390},
          Range{{"share at least this slow", Quantity::share, true}, 1e-9, 1},
          Range{{"share of round trips", Quantity::share}, 0, 0.00044},
          Range{{"message size", Quantity::bytes}, 1, 0x1p30},
          Range{{"message size", Quantity::bytes}, 0x1p13, 0x1p19},
          Range{{"messages/s", Quantity::count}, 1, 4.4e14}}) {
        SCOPED_TRACE(most);
        expect_clear(
            Plotter().draw(LineChart{"", axis, axis, {{{{least, least}, {most, most}}}}}).str());
    }
}

TEST(ReportLabels, LongNamesOf256HostsStandClearAndStayDistinct)
{
    const auto name = [](int host) {
        return fmt::format("compute-rack07-node{:04}.storage.WWW-MMM.example.org", host);
    };
    std::string text;
    for (int host = 1; host <= 256; ++host) {
        const Result result{host, host % 256 + 1, "bw", "rdma_cm", 65536, 2000U + host};
        text += replaced(replaced(result.json(), fmt::format("node{}", host), name(host)),
                         R"("ops")", R"("phases_ns":{"connect":1390000},"ops")");
    }
    const Survey survey = survey_of_texts({text});
    const std::string page = page_of(survey, findings_of(survey));
    size_t charts = 0;
    for (size_t at = 0; (at = page.find("<svg role", at + 1)) != std::string::npos; ++charts) {
        const std::string svg = page.substr(at, page.find("</svg>", at) - at);
        expect_clear(svg);
        EXPECT_THAT(svg, HasSubstr("compute-rack07-node0256"));
    }
    EXPECT_EQ(charts, 3);
}

TEST(ReportLabels, AWordThatIsTooLongIsBrokenBetweenLetters)
{
    EXPECT_THAT(wrap("ab cd\u00e9\u00e9", text_width("cd\u00e9")),
                ElementsAre("ab", "cd\u00e9", "\u00e9"));
}

} // namespace
} // namespace kcmping::report
