// Open MPI's internal headers. Its configuration has to come before all others.
#pragma once

#include <opal_config.h>
// Some of them do not expect C++.
extern "C" {
#include <opal/mca/base/mca_base_var.h>
#include <opal/mca/btl/base/base.h>
#include <opal/mca/btl/btl.h>
#include <opal/mca/pmix/pmix.h>
#include <opal/runtime/opal_progress.h>
#include <opal/util/proc.h>
}
