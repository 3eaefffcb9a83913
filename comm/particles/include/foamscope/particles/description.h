// How a struct is described, and what can be done member by member.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstring>
#include <type_traits>

namespace foamscope::particles {

namespace detail {

template <auto Pointer>
struct Tag {};

template <auto Pointer, auto... Among>
inline constexpr int occurrences = (0 + ... + int{std::is_same_v<Tag<Pointer>, Tag<Among>>});

}  // namespace detail

/// The members that travel: numbers, enums, std::complex, described structs, and C arrays or
/// std::array of any of those. Those of a base class may be among them.
template <auto... Pointers>
struct Members {
    static_assert(sizeof...(Pointers) > 0, "a description needs at least one member");
    static_assert((std::is_member_object_pointer_v<decltype(Pointers)> && ...),
                  "describe members as &Struct::member, and only data that is not static");
    static_assert(((detail::occurrences<Pointers, Pointers...> == 1) && ...),
                  "a member is described twice");

    using members = Members;
};

/// Specialise this for a struct, deriving from Members.
template <typename Struct>
struct Description {};

namespace detail {

template <typename T>
inline constexpr bool is_scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T, typename = void>
inline constexpr bool is_described = false;
template <typename T>
inline constexpr bool is_described<T, std::void_t<typename Description<T>::members>> = true;

/// For a type that is nothing but a row of elements.
template <typename T>
struct Row {
    static constexpr std::size_t size = 0;
};
template <typename Element, std::size_t Size>
struct Row<Element[Size]> {
    using element = Element;
    static constexpr std::size_t size = Size;
};
template <typename Element, std::size_t Size>
struct Row<std::array<Element, Size>> : Row<Element[Size]> {};
template <typename Element>
struct Row<std::array<Element, 0>> : Row<void> {};
template <typename Real>
struct Row<std::complex<Real>> : Row<Real[2]> {};

template <typename T>
inline constexpr bool is_row = Row<T>::size > 0;

template <typename T>
auto* elements_of(T& row) {
    // NOLINTNEXTLINE(readability-redundant-typename): C++17 needs it.
    using Element = typename Row<std::remove_const_t<T>>::element;
    return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Element, Element>*>(&row);
}

template <typename T>
constexpr bool can_travel();

template <typename Struct, typename Member, typename Owner>
constexpr bool member_can_travel(Member Owner::* /*pointer*/) {
    constexpr bool is_own = std::is_same_v<Owner, Struct> || std::is_base_of_v<Owner, Struct>;
    static_assert(is_own, "a described member belongs to another struct");
    return is_own && can_travel<Member>();
}

template <typename Struct, auto... Pointers>
constexpr bool members_can_travel(Members<Pointers...> /*members*/) {
    return (member_can_travel<Struct>(Pointers) && ...);
}

/// Stops the compiler with the reason if not.
template <typename T>
constexpr bool can_travel() {
    if constexpr (std::is_pointer_v<T> || std::is_member_pointer_v<T>) {
        static_assert(sizeof(T) == 0, "a pointer means nothing on another rank: leave it out");
        return false;
    } else if constexpr (std::is_const_v<T> || std::is_volatile_v<T>) {
        static_assert(sizeof(T) == 0, "a const or volatile member cannot be received");
        return false;
    } else if constexpr (is_row<T>) {
        static_assert(sizeof(T) == Row<T>::size * sizeof(typename Row<T>::element));
        return can_travel<typename Row<T>::element>();
    } else if constexpr (is_described<T>) {
        return members_can_travel<T>(typename Description<T>::members());
    } else {
        static_assert(is_scalar<T>,
                      "this type is not described: specialise foamscope::particles::Description");
        return is_scalar<T>;
    }
}

template <typename Visit, auto... Pointers>
void for_each_pointer(Members<Pointers...> /*members*/, Visit visit) {
    (visit(Pointers), ...);
}

/// Calls `visit` with the pointer to each member of a described struct.
template <typename Struct, typename Visit>
void for_each_member(Visit visit) {
    for_each_pointer(typename Description<Struct>::members(), visit);
}

/// Calls `visit` with each described number in `object`, at any depth.
template <typename T, typename Visit>
void for_each_scalar(T& object, Visit& visit) {
    using Plain = std::remove_const_t<T>;
    if constexpr (is_row<Plain>) {
        for (std::size_t index = 0; index < Row<Plain>::size; ++index) {
            for_each_scalar(elements_of(object)[index], visit);
        }
    } else if constexpr (is_described<Plain>) {
        for_each_member<Plain>([&](auto member) { for_each_scalar(object.*member, visit); });
    } else {
        visit(object);
    }
}

template <typename T>
void copy_described(T& to, const T& from) {
    if constexpr (is_row<T>) {
        for (std::size_t index = 0; index < Row<T>::size; ++index) {
            copy_described(elements_of(to)[index], elements_of(from)[index]);
        }
    } else if constexpr (is_described<T>) {
        for_each_member<T>([&](auto member) { copy_described(to.*member, from.*member); });
    } else {
        std::memcpy(&to, &from, sizeof(T));
    }
}

}  // namespace detail
}  // namespace foamscope::particles
