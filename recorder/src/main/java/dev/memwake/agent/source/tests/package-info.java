/**
 * Hooks test frameworks, to learn which test is running and which refusals it asserts. It makes no
 * blocks, and knows each framework only by names.
 */
@NullMarked
package dev.memwake.agent.source.tests;

import org.jspecify.annotations.NullMarked;
