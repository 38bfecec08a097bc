/** What models cost: the shipped list, price files, and the spellings of a model's name. */
package dev.turngate.price;
