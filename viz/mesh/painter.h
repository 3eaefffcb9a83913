// What the filter does, apart from the pipeline's protocol.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "viz/common/capture.h"
#include "viz/mesh/paint.h"
#include "viz/mesh/survey.h"

class vtkInformation;

namespace foamscope::mesh {

/// All processes call open() and paint() together, and all throw the same MeshError. Only the root
/// reads the capture, so that all show the same figures while it grows.
class Painter {
public:
    /// An empty `capture` is the newest of the case. It is read again if the reader has changed.
    void open(vtkAlgorithm& filter, const std::string& capture);
    void forget() { reader_stamp_ = 0; }

    /// When the capture's steps ended.
    [[nodiscard]] const std::vector<double>& times() const { return times_; }

    /// `leaves` are shallow copies of the input's data sets. Gives the field data. `span` and
    /// `request` are those of viz::moment_of.
    analysis::view::Table paint(vtkAlgorithm& filter, int span, vtkInformation& request,
                                const std::vector<vtkDataSet*>& leaves);

private:
    void share(analysis::view::Table& table) const;
    void paint_leaves(vtkOpenFOAMReader& reader, const analysis::view::Table& columns,
                      const std::vector<vtkDataSet*>& leaves);

    Processes processes_;
    std::string capture_;
    std::uint64_t reader_stamp_ = 0;
    std::shared_ptr<const analysis::view::Run> run_;
    viz::DamageWarning warning_;
    Recorded recorded_;
    std::vector<double> times_;
    std::unique_ptr<Survey> survey_;
    std::map<BlockName, Paint> paints_;
};

}  // namespace foamscope::mesh
