#![no_main]

hullpack_fuzz::fuzz!(hullpack_hostile::SHARED_ENTRY);
