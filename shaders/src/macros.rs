//! How rooms declare their modules and keys.

/// Embeds the `.wesl` files beside a room's `mod.rs`. Passes are those that have entry points.
macro_rules! room {
    (modules: [$($module:ident),* $(,)?], passes: [$($pass:ident),* $(,)?] $(,)?) => {
        pub(crate) const ROOM: crate::link::Room = crate::link::Room {
            path: module_path!(),
            modules: &[$((stringify!($module), include_str!(concat!(stringify!($module), ".wesl")))),*],
            passes: &[$((stringify!($pass), include_str!(concat!(stringify!($pass), ".wesl")))),*],
        };
    };
}

/// Declares a room's flags, each with its bit.
macro_rules! key {
    ($(#[$about:meta])* $key:ident { $($(#[$($note:tt)*])* $flag:ident = $bit:literal,)* }) => {
        bitflags::bitflags! {
            $(#[$about])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
            pub struct $key: u32 {
                $($(#[$($note)*])* #[allow(missing_docs)] const $flag = 1 << $bit;)*
            }
        }

        impl $key {
            /// These flags if the condition holds, and otherwise none.
            #[must_use]
            pub const fn when(self, condition: bool) -> Self {
                if condition { self } else { Self::empty() }
            }
        }
    };
}

/// Joins the keys into one.
macro_rules! variant {
    ($($room:ident: $key:ident,)*) => {
        /// Every room's key: all that specialises a shader. What a variant leaves off costs
        /// nothing.
        ///
        /// It is a set of flags, which `|`, `&` and `-` combine with another variant or with any
        /// one key.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[expect(missing_docs, reason = "each key's type says it all")]
        pub struct Variant {
            $(pub $room: $key,)*
        }

        impl Variant {
            /// No flag.
            pub const EMPTY: Self = Self { $($room: $key::empty(),)* };
            /// Every flag.
            pub const ALL: Self = Self { $($room: $key::all(),)* };

            /// Each of its flags alone, with its name.
            pub fn flags(self) -> impl Iterator<Item = (&'static str, Self)> {
                std::iter::empty()$(.chain(self.$room.iter_names().map(|(name, flag)| (name, flag.into()))))*
            }

            /// Whether it has any of these flags.
            pub fn has(self, flags: impl Into<Self>) -> bool {
                self & flags != Self::EMPTY
            }

            /// These flags if the condition holds, and otherwise none.
            #[must_use]
            pub const fn when(self, condition: bool) -> Self {
                if condition { self } else { Self::EMPTY }
            }
        }

        $(impl From<$key> for Variant {
            fn from($room: $key) -> Self {
                Self { $room, ..Self::EMPTY }
            }
        })*

        variant!(@operator BitOr bitor union, $($room)*);
        variant!(@operator BitAnd bitand intersection, $($room)*);
        variant!(@operator Sub sub difference, $($room)*);

        impl<Flags: Into<Self>> FromIterator<Flags> for Variant {
            fn from_iter<I: IntoIterator<Item = Flags>>(parts: I) -> Self {
                parts.into_iter().fold(Self::EMPTY, |all, part| all | part)
            }
        }
    };
    (@operator $operator:ident $method:ident $on_keys:ident, $($room:ident)*) => {
        impl<Flags: Into<Self>> std::ops::$operator<Flags> for Variant {
            type Output = Self;

            #[inline]
            fn $method(self, flags: Flags) -> Self {
                let other = flags.into();
                Self { $($room: self.$room.$on_keys(other.$room),)* }
            }
        }
    };
}
