/* State format 1 stored a reason as a sentence alone. Nothing else may go by a reason's text. */
#pragma once

#include "model/entry.h"

enum reason_code format1_reason_code(const struct entry *entry);
