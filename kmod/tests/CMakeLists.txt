# Not for ctest: test_module.py runs it inside the guest.
add_executable(kmod_tests
    access_test.cpp arguments_test.cpp check_test.cpp copy_test.cpp lifetime_test.cpp
    limits_test.cpp mapping_test.cpp random_test.cpp support.cpp)
target_link_libraries(kmod_tests PRIVATE GTest::gtest)
target_compile_options(kmod_tests PRIVATE -O0)
foamscope_test_output(kmod_tests)
