/** Which exporters take a turn, judged on the whole of it, and in what form each gets it. */
package dev.turngate.route;
