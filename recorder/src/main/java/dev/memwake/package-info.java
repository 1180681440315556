/**
 * The library: a tracking allocator for native memory, and zombies for released objects. It is a
 * thin face on the internal packages, which are not API.
 */
@NullMarked
package dev.memwake;

import org.jspecify.annotations.NullMarked;
