// ParaView's generated code wants this class, by this file's name, outside any namespace.
#pragma once

#include <QDockWidget>

class FoamScopeDock : public QDockWidget {
public:
    explicit FoamScopeDock(QWidget* parent);
};
