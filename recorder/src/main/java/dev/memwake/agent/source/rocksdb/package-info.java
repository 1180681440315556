/** The source for RocksDB's native handles. It knows the library only by name. */
@NullMarked
package dev.memwake.agent.source.rocksdb;

import org.jspecify.annotations.NullMarked;
