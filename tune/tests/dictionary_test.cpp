#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tune/expansion.h"
#include "tune/launcher.h"

namespace foamscope::tune {
namespace {

std::string with(std::string text, const Path& path, const std::optional<std::string>& value) {
    return edited(std::move(text), path, value, Place::at_entry);
}

TEST(Dictionary, ReadsEntriesAroundCommentsCodeAndDirectives) {
    const auto values = values_of(
        "\xEF\xBB\xBF"
        "a 1; // b 2;\n/* c { */ #include \"x;y\"\n\"(U|k).*\" { $p; n (1\n  2); }\n"
        "div(phi,U) Gauss linear; code #{ int x; } #};\n#remove (\n d\n e\n)\nf \"g;}\";");
    EXPECT_EQ(values, (Values{{{"a"}, "1"},
                              {{"\"(U|k).*\"", "n"}, "(1 2)"},
                              {{"div(phi,U)"}, "Gauss linear"},
                              {{"code"}, "#{ int x; } #}"},
                              {{"f"}, "\"g;}\""}}));
}

TEST(Dictionary, AnEditKeepsCommentsAlignmentAndLineEnds) {
    const std::string before = "p\r\n{\r\n\tsolver   PCG; // why\r\n\tgone 1;\r\n}\r\n";
    auto after = with(before, {"p", "solver"}, "GAMG");
    after = with(after, {"p", "smoother"}, "DIC");
    EXPECT_EQ(with(after, {"p", "gone"}, std::nullopt),
              "p\r\n{\r\n\tsolver   GAMG; // why\r\n\tsmoother DIC;\r\n}\r\n");
    EXPECT_EQ(with("p { a 1; }", {"p", "b"}, "2"), "p { a 1; b 2; }");
    EXPECT_EQ(with("p { a 1; }", {"p", "a", "b"}, "2"), "p { a { b 2; } }");
}

TEST(Dictionary, ANewEntryGoesBeforeTheClosingStars) {
    EXPECT_EQ(with("a  1;\n\n// ****** //\n", {"s", "b"}, "2"),
              "a  1;\n\ns\n{\n    b  2;\n}\n\n// ****** //\n");
    EXPECT_EQ(with("a 1; // no line end", {"b"}, "2"), "a 1; // no line end\n\nb 2;\n");
}

RC_GTEST_PROP(Dictionary, EditsSetWhatTheyShouldAndNothingElse, ()) {
    const auto keyword = rc::gen::element<std::string>("a", "b", "\"(c|d)\"");
    std::string text = *rc::gen::element<std::string>("// keep\n", "a { b 0; } // keep\r\n",
                                                      "b\n{\n}\n// keep\n// ****\n");
    auto expected = values_of(text);
    for (int edits = *rc::gen::inRange(1, 12); edits > 0; --edits) {
        const Setting setting{"", *rc::gen::container<Path>(*rc::gen::inRange(1U, 4U), keyword),
                              std::to_string(edits)};
        text = with(text, setting.path, setting.value);
        apply_to(expected, setting);
        RC_ASSERT(values_of(text) == expected);
    }
    RC_ASSERT(text.find("// keep") != std::string::npos);
}

RC_GTEST_PROP(Dictionary, AnyTextCanBeEdited, ()) {
    const auto text =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a{}();\"\\/*#$ \n")));
    const auto place =
        *rc::gen::element(Place::at_entry, Place::end_of_dictionary, Place::end_of_file);
    RC_ASSERT(edited(text, {"a", "a"}, "new", place).find("new") != std::string::npos);
}

TEST(Dictionary, DeepNestingIsAValue) {
    std::string text;
    for (int depth = 0; depth < 100000; ++depth) {
        text += "a{";
    }
    EXPECT_EQ(values_of(text).begin()->first.size(), deepest_dictionary + 1);
}

TEST(Launcher, GetsTheRanksUnlessItHasThem) {
    const auto line = [](const std::string& launcher, std::uint32_t ranks) {
        const auto launch = launch_of(split_command(launcher), {"icoFoam", "-parallel"}, ranks);
        return command_line(launch.command(launch.solver));
    };
    EXPECT_EQ(line("", 1), "icoFoam");
    EXPECT_EQ(line("", 4), "mpirun -n 4 icoFoam -parallel");
    EXPECT_EQ(line("srun -J 'a b' -N 2", 4), "srun -n 4 -J 'a b' -N 2 icoFoam -parallel");
    EXPECT_EQ(line("srun --ntasks-per-node=2 --ntasks=4", 4),
              "srun --ntasks-per-node=2 --ntasks=4 icoFoam -parallel");
    EXPECT_EQ(ranks_in({"mpirun", "-npernode", "2", "-np", "8"}), 8U);
    EXPECT_THROW(split_command("mpirun $(date)"), std::runtime_error);
    EXPECT_TRUE(bindings_of(launch_of({"mpirun", "--bind-to", "core"}, {}, 4), "Open MPI").empty());
}

}  // namespace
}  // namespace foamscope::tune
