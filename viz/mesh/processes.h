// The processes of pvbatch or pvserver. Each must make the same calls, in the same order.
#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

class vtkMultiProcessController;

namespace foamscope::mesh {

class Processes {
public:
    Processes();

    [[nodiscard]] int index() const { return index_; }
    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] bool is_root() const { return index_ == 0; }

    /// Does the work, which must not communicate. If it throws on any process, a MeshError with
    /// the same message is thrown on all, so that none waits for another that has given up.
    void together(const std::function<void()>& work) const;
    void on_root(const std::function<void()>& work) const;

    [[nodiscard]] bool any(bool condition) const;

    /// These give the root's value to all.
    void share(std::string& text) const;
    void share(std::vector<std::string>& texts) const;
    template <class Plain>
    void share(std::vector<Plain>& values) const {
        auto bytes = bytes_of(values);
        share(bytes);
        values = values_of<Plain>(bytes);
    }

    /// The values of all on the root, and nothing elsewhere.
    template <class Plain>
    [[nodiscard]] std::vector<Plain> gather(const std::vector<Plain>& values) const {
        return values_of<Plain>(gather_bytes(bytes_of(values)));
    }

private:
    template <class Plain>
    static std::string bytes_of(const std::vector<Plain>& values) {
        static_assert(std::is_trivially_copyable_v<Plain>);
        return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Plain)};
    }

    template <class Plain>
    static std::vector<Plain> values_of(const std::string& bytes) {
        std::vector<Plain> values(bytes.size() / sizeof(Plain));
        bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
        return values;
    }

    void broadcast(std::string& bytes, int from) const;
    [[nodiscard]] std::string gather_bytes(const std::string& bytes) const;
    [[nodiscard]] int least(int value) const;

    vtkMultiProcessController* controller_;
    int index_ = 0;
    int count_ = 1;
};

}  // namespace foamscope::mesh
