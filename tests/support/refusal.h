#pragma once

#include <gmock/gmock.h>

#include "vestib/core/errors.h"

/// Expects an `InputError` whose message contains `text`.
#define EXPECT_REFUSED(statement, text) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<vestib::InputError>(testing::HasSubstr(text)))
