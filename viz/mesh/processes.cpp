#include "viz/mesh/processes.h"

#include <vtkMultiProcessController.h>

#include <numeric>

#include "viz/mesh/error.h"

namespace foamscope::mesh {

Processes::Processes() : controller_(vtkMultiProcessController::GetGlobalController()) {
    if (controller_ != nullptr) {
        index_ = controller_->GetLocalProcessId();
        count_ = controller_->GetNumberOfProcesses();
    }
}

void Processes::together(const std::function<void()>& work) const {
    std::string message;
    int failed = count_;
    try {
        work();
    } catch (const std::exception& error) {
        message = error.what();
        failed = index_;
    }
    failed = least(failed);
    if (failed < count_) {
        broadcast(message, failed);
        throw MeshError(message);
    }
}

void Processes::on_root(const std::function<void()>& work) const {
    together(is_root() ? work : [] {});
}

bool Processes::any(bool condition) const { return least(condition ? 0 : 1) == 0; }

void Processes::share(std::string& text) const { broadcast(text, 0); }

void Processes::share(std::vector<std::string>& texts) const {
    std::vector<std::size_t> sizes;
    std::string joined;
    for (const auto& text : texts) {
        sizes.push_back(text.size());
        joined += text;
    }
    share(sizes);
    share(joined);
    texts.clear();
    std::size_t at = 0;
    for (const auto size : sizes) {
        texts.push_back(joined.substr(at, size));
        at += size;
    }
}

void Processes::broadcast(std::string& bytes, int from) const {
    if (count_ > 1) {
        auto size = static_cast<vtkIdType>(bytes.size());
        controller_->Broadcast(&size, 1, from);
        bytes.resize(static_cast<std::size_t>(size));
        controller_->Broadcast(bytes.data(), size, from);
    }
}

std::string Processes::gather_bytes(const std::string& bytes) const {
    if (count_ == 1) {
        return bytes;
    }
    const auto size = static_cast<vtkIdType>(bytes.size());
    std::vector<vtkIdType> sizes(static_cast<std::size_t>(count_));
    controller_->Gather(&size, sizes.data(), 1, 0);
    std::vector<vtkIdType> offsets(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), vtkIdType{0});
    std::string all(static_cast<std::size_t>(offsets.back() + sizes.back()), '\0');
    controller_->GatherV(bytes.data(), all.data(), size, sizes.data(), offsets.data(), 0);
    return all;
}

int Processes::least(int value) const {
    int result = value;
    if (count_ > 1) {
        controller_->AllReduce(&value, &result, 1, vtkCommunicator::MIN_OP);
    }
    return result;
}

}  // namespace foamscope::mesh
