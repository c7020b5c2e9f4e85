/** PyTorch Mobile's Java API, running on mrt. New code is better served by the package mrt. */
package org.pytorch;
