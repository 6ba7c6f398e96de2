!> Sums that are the true sum of their terms, rounded once. Fortran 2018.
!>
!> Arrays are of rank 0 to 7, and any section is read in place. `mask` and `weights` have the shape
!> of `x` or of its first dimensions. An error stops the program, unless `stat` is present: that is
!> then 1, and no output has changed. Procedures are recursive so that threads share no variable.
!> Fortran has no generic types and this file is compiled alone, so each kind has its own procedure.
module isofold
  use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_double, c_f_pointer, c_float, &
    c_int, c_int32_t, c_int64_t, c_intptr_t, c_loc, c_null_char, c_null_ptr, c_ptr, c_ptrdiff_t, &
    c_size_t
  implicit none (type, external)
  private

  public :: isofold_words, isofold_partial, isofold_sum, isofold_sum_along, isofold_add
  public :: isofold_scatter_add, isofold_merge, isofold_subtract, isofold_value, isofold_value32

  integer, parameter :: isofold_words = 73

  !> A sum that is not rounded yet. It starts with no terms.
  type, bind(c) :: isofold_partial
    integer(c_int64_t) :: words(isofold_words) = 0
  end type isofold_partial

  !> The sum of x, or of the rounded products x * weights, where mask is true. With a CUDA stream,
  !> the arrays are on that device and are summed there.
  interface isofold_sum
    module procedure sum_f64, sum_f32
  end interface isofold_sum

  !> The sums along `dims`. By default those are the first, so sums(k) is that of x(:, :, k).
  interface isofold_sum_along
    module procedure sum_along_f64, sum_along_f32
  end interface isofold_sum_along

  !> Adds the terms to one partial, or to an array of them as for isofold_sum_along.
  interface isofold_add
    module procedure add_f64, add_f32
  end interface isofold_add

  !> Adds each x(i) to bins(indices(i)), counted from 1. Bins are reals or partials.
  interface isofold_scatter_add
    module procedure scatter_f64, scatter_f32, scatter_partials_f64, scatter_partials_f32
  end interface isofold_scatter_add

  integer, parameter :: problem_length = 256
  integer(c_int), parameter :: type_f64 = 1, type_f32 = 2, type_i8 = 3
  integer(c_int64_t), parameter :: nan_f64 = int(z'7ff8000000000000', c_int64_t)
  integer(c_int32_t), parameter :: nan_f32 = int(z'7fc00000', c_int32_t)

  !> isofold_array, whose axes are the dimensions in reverse. A compiler's own descriptor would tie
  !> the library to that compiler.
  type, bind(c) :: c_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int) :: item_type = 0, rank = 0
    integer(c_size_t) :: extents(8) = 0
    integer(c_ptrdiff_t) :: byte_strides(8) = 0
  end type c_array

  !> What is not allocated reaches the library as a null pointer.
  type :: operands
    type(c_array) :: terms
    type(c_array), allocatable :: weights, mask
    integer(c_int32_t) :: axes = 0
    integer(c_size_t) :: results = 0
    character(problem_length) :: problem = ''
  end type operands

  interface
    function c_error() result(r) bind(c, name='isofold_error')
      import
      implicit none (type, external)
      type(c_ptr) :: r
    end function c_error

    function c_merge(partial, other) result(r) bind(c, name='isofold_merge')
      import
      implicit none (type, external)
      type(isofold_partial), intent(inout) :: partial
      type(isofold_partial), intent(in) :: other
      integer(c_int) :: r
    end function c_merge

    function c_subtract(partial, other) result(r) bind(c, name='isofold_subtract')
      import
      implicit none (type, external)
      type(isofold_partial), intent(inout) :: partial
      type(isofold_partial), intent(in) :: other
      integer(c_int) :: r
    end function c_subtract

    function c_value_f64(partial) result(r) bind(c, name='isofold_value_f64')
      import
      implicit none (type, external)
      type(isofold_partial), intent(in) :: partial
      real(c_double) :: r
    end function c_value_f64

    function c_value_f32(partial) result(r) bind(c, name='isofold_value_f32')
      import
      implicit none (type, external)
      type(isofold_partial), intent(in) :: partial
      real(c_float) :: r
    end function c_value_f32

    function c_sum_array_f64(terms, weights, mask) result(r) bind(c, name='isofold_sum_array_f64')
      import
      implicit none (type, external)
      type(c_array), intent(in) :: terms
      type(c_array), intent(in), optional :: weights, mask
      real(c_double) :: r
    end function c_sum_array_f64

    function c_sum_array_f32(terms, weights, mask) result(r) bind(c, name='isofold_sum_array_f32')
      import
      implicit none (type, external)
      type(c_array), intent(in) :: terms
      type(c_array), intent(in), optional :: weights, mask
      real(c_float) :: r
    end function c_sum_array_f32

    function c_add_array(partial, terms, weights, mask) result(r) bind(c, name='isofold_add_array')
      import
      implicit none (type, external)
      type(isofold_partial), intent(inout) :: partial
      type(c_array), intent(in) :: terms
      type(c_array), intent(in), optional :: weights, mask
      integer(c_int) :: r
    end function c_add_array

    function c_cuda_add_array(partial, terms, weights, mask, stream) result(r) &
      bind(c, name='isofold_cuda_add_array')
      import
      implicit none (type, external)
      type(isofold_partial), intent(inout) :: partial
      type(c_array), intent(in) :: terms
      type(c_array), intent(in), optional :: weights, mask
      integer(c_intptr_t), value :: stream
      integer(c_int) :: r
    end function c_cuda_add_array

    function c_sum_along_f64(sums, count, axes, terms, weights, mask) result(r) &
      bind(c, name='isofold_sum_along_f64')
      import
      implicit none (type, external)
      type(c_ptr), value :: sums
      integer(c_size_t), value :: count
      integer(c_int32_t), value :: axes
      type(c_array), intent(in) :: terms
      type(c_array), intent(in), optional :: weights, mask
      integer(c_int) :: r
    end function c_sum_along_f64

    function c_sum_along_f32(sums, count, axes, terms, weights, mask) result(r) &
      bind(c, name='isofold_sum_along_f32')
      import
      implicit none (type, external)
      type(c_ptr), value :: sums
      integer(c_size_t), value :: count
      integer(c_int32_t), value :: axes
      type(c_array), intent(in) :: terms
      type(c_array), intent(in), optional :: weights, mask
      integer(c_int) :: r
    end function c_sum_along_f32

    function c_add_along(sums, count, axes, terms, weights, mask) result(r) &
      bind(c, name='isofold_add_along')
      import
      implicit none (type, external)
      type(c_ptr), value :: sums
      integer(c_size_t), value :: count
      integer(c_int32_t), value :: axes
      type(c_array), intent(in) :: terms
      type(c_array), intent(in), optional :: weights, mask
      integer(c_int) :: r
    end function c_add_along

    function c_scatter_add_f64(bins, count, first, indices, terms) result(r) &
      bind(c, name='isofold_scatter_add_f64')
      import
      implicit none (type, external)
      real(c_double), intent(inout) :: bins(*)
      integer(c_size_t), value :: count
      integer(c_ptrdiff_t), value :: first
      type(c_array), intent(in) :: indices, terms
      integer(c_int) :: r
    end function c_scatter_add_f64

    function c_scatter_add_f32(bins, count, first, indices, terms) result(r) &
      bind(c, name='isofold_scatter_add_f32')
      import
      implicit none (type, external)
      real(c_float), intent(inout) :: bins(*)
      integer(c_size_t), value :: count
      integer(c_ptrdiff_t), value :: first
      type(c_array), intent(in) :: indices, terms
      integer(c_int) :: r
    end function c_scatter_add_f32

    function c_scatter_add(bins, count, first, indices, terms) result(r) &
      bind(c, name='isofold_scatter_add')
      import
      implicit none (type, external)
      type(isofold_partial), intent(inout) :: bins(*)
      integer(c_size_t), value :: count
      integer(c_ptrdiff_t), value :: first
      type(c_array), intent(in) :: indices, terms
      integer(c_int) :: r
    end function c_scatter_add
  end interface

contains

  recursive function sum_f64(x, mask, weights, stream, stat, errmsg) result(total)
    real(c_double), intent(in), target :: x(..)
    logical, intent(in), optional, target :: mask(..)
    real(c_double), intent(in), optional, target :: weights(..)
    integer(c_intptr_t), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double) :: total
    type(operands) :: o
    type(isofold_partial) :: partial

    o%terms = view_f64(x)
    if (present(weights)) o%weights = view_f64(weights)
    call prepare(o, mask)
    total = transfer(nan_f64, total)
    if (o%problem == '' .and. present(stream)) then
      call check(c_cuda_add_array(partial, o%terms, o%weights, o%mask, stream), o%problem)
      if (o%problem == '') total = c_value_f64(partial)
    else if (o%problem == '') then
      total = c_sum_array_f64(o%terms, o%weights, o%mask)
      call fetch_error(o%problem)
    end if
    call report('isofold_sum', o%problem, stat, errmsg)
  end function sum_f64

  recursive function sum_f32(x, mask, weights, stream, stat, errmsg) result(total)
    real(c_float), intent(in), target :: x(..)
    logical, intent(in), optional, target :: mask(..)
    real(c_float), intent(in), optional, target :: weights(..)
    integer(c_intptr_t), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_float) :: total
    type(operands) :: o
    type(isofold_partial) :: partial

    o%terms = view_f32(x)
    if (present(weights)) o%weights = view_f32(weights)
    call prepare(o, mask)
    total = transfer(nan_f32, total)
    if (o%problem == '' .and. present(stream)) then
      call check(c_cuda_add_array(partial, o%terms, o%weights, o%mask, stream), o%problem)
      if (o%problem == '') total = c_value_f32(partial)
    else if (o%problem == '') then
      total = c_sum_array_f32(o%terms, o%weights, o%mask)
      call fetch_error(o%problem)
    end if
    call report('isofold_sum', o%problem, stat, errmsg)
  end function sum_f32

  recursive subroutine sum_along_f64(sums, x, dims, mask, weights, stat, errmsg)
    real(c_double), intent(inout), contiguous, target :: sums(..)
    real(c_double), intent(in), target :: x(..)
    integer, intent(in), optional :: dims(:)
    logical, intent(in), optional, target :: mask(..)
    real(c_double), intent(in), optional, target :: weights(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(operands) :: o
    type(c_ptr) :: first

    o%terms = view_f64(x)
    if (present(weights)) o%weights = view_f64(weights)
    call prepare(o, mask)
    call choose_axes(o, max(shape(sums, c_size_t), 0_c_size_t), dims)
    first = c_null_ptr
    if (o%results > 0) first = c_loc(sums)
    if (o%problem == '') call check(c_sum_along_f64(first, o%results, o%axes, &
                                                    o%terms, o%weights, o%mask), o%problem)
    call report('isofold_sum_along', o%problem, stat, errmsg)
  end subroutine sum_along_f64

  recursive subroutine sum_along_f32(sums, x, dims, mask, weights, stat, errmsg)
    real(c_float), intent(inout), contiguous, target :: sums(..)
    real(c_float), intent(in), target :: x(..)
    integer, intent(in), optional :: dims(:)
    logical, intent(in), optional, target :: mask(..)
    real(c_float), intent(in), optional, target :: weights(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(operands) :: o
    type(c_ptr) :: first

    o%terms = view_f32(x)
    if (present(weights)) o%weights = view_f32(weights)
    call prepare(o, mask)
    call choose_axes(o, max(shape(sums, c_size_t), 0_c_size_t), dims)
    first = c_null_ptr
    if (o%results > 0) first = c_loc(sums)
    if (o%problem == '') call check(c_sum_along_f32(first, o%results, o%axes, &
                                                    o%terms, o%weights, o%mask), o%problem)
    call report('isofold_sum_along', o%problem, stat, errmsg)
  end subroutine sum_along_f32

  recursive subroutine add_f64(partial, x, dims, mask, weights, stream, stat, errmsg)
    type(isofold_partial), intent(inout), contiguous, target :: partial(..)
    real(c_double), intent(in), target :: x(..)
    integer, intent(in), optional :: dims(:)
    logical, intent(in), optional, target :: mask(..)
    real(c_double), intent(in), optional, target :: weights(..)
    integer(c_intptr_t), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(operands) :: o

    o%terms = view_f64(x)
    if (present(weights)) o%weights = view_f64(weights)
    call prepare(o, mask)
    call choose_axes(o, max(shape(partial, c_size_t), 0_c_size_t), dims)
    if (o%problem == '') call add_operands(partial, o, stream)
    call report('isofold_add', o%problem, stat, errmsg)
  end subroutine add_f64

  recursive subroutine add_f32(partial, x, dims, mask, weights, stream, stat, errmsg)
    type(isofold_partial), intent(inout), contiguous, target :: partial(..)
    real(c_float), intent(in), target :: x(..)
    integer, intent(in), optional :: dims(:)
    logical, intent(in), optional, target :: mask(..)
    real(c_float), intent(in), optional, target :: weights(..)
    integer(c_intptr_t), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(operands) :: o

    o%terms = view_f32(x)
    if (present(weights)) o%weights = view_f32(weights)
    call prepare(o, mask)
    call choose_axes(o, max(shape(partial, c_size_t), 0_c_size_t), dims)
    if (o%problem == '') call add_operands(partial, o, stream)
    call report('isofold_add', o%problem, stat, errmsg)
  end subroutine add_f32

  recursive subroutine add_operands(partial, o, stream)
    type(isofold_partial), intent(inout), contiguous, target :: partial(..)
    type(operands), intent(inout) :: o
    integer(c_intptr_t), intent(in), optional :: stream
    type(isofold_partial), pointer :: one

    if (rank(partial) == 0) then
      call c_f_pointer(c_loc(partial), one)
      if (present(stream)) then
        call check(c_cuda_add_array(one, o%terms, o%weights, o%mask, stream), o%problem)
      else
        call check(c_add_array(one, o%terms, o%weights, o%mask), o%problem)
      end if
    else if (present(stream)) then
      o%problem = 'an array on a device is summed into one partial'
    else if (o%results > 0) then
      call check(c_add_along(c_loc(partial), o%results, o%axes, o%terms, o%weights, o%mask), &
                 o%problem)
    end if
  end subroutine add_operands

  recursive subroutine scatter_f64(bins, indices, x, stat, errmsg)
    real(c_double), intent(inout), contiguous :: bins(:)
    integer, intent(in), target :: indices(..)
    real(c_double), intent(in), target :: x(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(operands) :: o

    o%terms = view_f64(x)
    call require_shape(o, 'indices', max(shape(indices, c_size_t), 0_c_size_t), rank(x))
    if (o%problem == '') call check(c_scatter_add_f64(bins, size(bins, kind=c_size_t), &
      1_c_ptrdiff_t, view_integer(indices), o%terms), o%problem)
    call report('isofold_scatter_add', o%problem, stat, errmsg)
  end subroutine scatter_f64

  recursive subroutine scatter_f32(bins, indices, x, stat, errmsg)
    real(c_float), intent(inout), contiguous :: bins(:)
    integer, intent(in), target :: indices(..)
    real(c_float), intent(in), target :: x(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(operands) :: o

    o%terms = view_f32(x)
    call require_shape(o, 'indices', max(shape(indices, c_size_t), 0_c_size_t), rank(x))
    if (o%problem == '') call check(c_scatter_add_f32(bins, size(bins, kind=c_size_t), &
      1_c_ptrdiff_t, view_integer(indices), o%terms), o%problem)
    call report('isofold_scatter_add', o%problem, stat, errmsg)
  end subroutine scatter_f32

  recursive subroutine scatter_partials_f64(bins, indices, x, stat, errmsg)
    type(isofold_partial), intent(inout), contiguous :: bins(:)
    integer, intent(in), target :: indices(..)
    real(c_double), intent(in), target :: x(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(operands) :: o

    o%terms = view_f64(x)
    call require_shape(o, 'indices', max(shape(indices, c_size_t), 0_c_size_t), rank(x))
    if (o%problem == '') call check(c_scatter_add(bins, size(bins, kind=c_size_t), &
      1_c_ptrdiff_t, view_integer(indices), o%terms), o%problem)
    call report('isofold_scatter_add', o%problem, stat, errmsg)
  end subroutine scatter_partials_f64

  recursive subroutine scatter_partials_f32(bins, indices, x, stat, errmsg)
    type(isofold_partial), intent(inout), contiguous :: bins(:)
    integer, intent(in), target :: indices(..)
    real(c_float), intent(in), target :: x(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(operands) :: o

    o%terms = view_f32(x)
    call require_shape(o, 'indices', max(shape(indices, c_size_t), 0_c_size_t), rank(x))
    if (o%problem == '') call check(c_scatter_add(bins, size(bins, kind=c_size_t), &
      1_c_ptrdiff_t, view_integer(indices), o%terms), o%problem)
    call report('isofold_scatter_add', o%problem, stat, errmsg)
  end subroutine scatter_partials_f32

  !> Adds the terms of `other`.
  recursive subroutine isofold_merge(partial, other, stat, errmsg)
    type(isofold_partial), intent(inout) :: partial
    type(isofold_partial), intent(in) :: other
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(problem_length) :: problem

    call check(c_merge(partial, other), problem)
    call report('isofold_merge', problem, stat, errmsg)
  end subroutine isofold_merge

  !> Adds the negated terms of `other`, so an infinity less itself is NaN.
  recursive subroutine isofold_subtract(partial, other, stat, errmsg)
    type(isofold_partial), intent(inout) :: partial
    type(isofold_partial), intent(in) :: other
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(problem_length) :: problem

    call check(c_subtract(partial, other), problem)
    call report('isofold_subtract', problem, stat, errmsg)
  end subroutine isofold_subtract

  !> The true sum of the terms, rounded once to real64.
  recursive function isofold_value(partial, stat, errmsg) result(total)
    type(isofold_partial), intent(in) :: partial
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double) :: total
    character(problem_length) :: problem

    total = c_value_f64(partial)
    call fetch_error(problem)
    call report('isofold_value', problem, stat, errmsg)
  end function isofold_value

  !> The true sum of the terms, rounded once to real32.
  recursive function isofold_value32(partial, stat, errmsg) result(total)
    type(isofold_partial), intent(in) :: partial
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_float) :: total
    character(problem_length) :: problem

    total = c_value_f32(partial)
    call fetch_error(problem)
    call report('isofold_value32', problem, stat, errmsg)
  end function isofold_value32

  !> Adds the mask, and checks its shape and that of the weights.
  recursive subroutine prepare(o, mask)
    type(operands), intent(inout) :: o
    logical, intent(in), optional, target :: mask(..)

    if (present(mask)) o%mask = view_logical(mask)
    call require_shape(o, 'x', extents_of(o%terms), 0)
    if (allocated(o%weights)) call require_shape(o, 'weights', extents_of(o%weights), 0)
    if (allocated(o%mask)) call require_shape(o, 'mask', extents_of(o%mask), 0)
  end subroutine prepare

  !> The extents must be the first of those of the terms, and at least `least_rank` of them.
  recursive subroutine require_shape(o, name, extents, least_rank)
    type(operands), intent(inout) :: o
    character(*), intent(in) :: name
    integer(c_size_t), intent(in) :: extents(:)
    integer, intent(in) :: least_rank
    integer(c_size_t) :: wanted(min(o%terms%rank, 8))

    wanted = extents_of(o%terms)
    if (o%problem /= '') return
    if (size(wanted) > 7) then
      o%problem = 'x must have a rank of up to 7'
      return
    else if (any(wanted < 0)) then
      o%problem = 'x has an assumed size: give its last upper bound'
      return
    else if (size(extents) >= least_rank .and. size(extents) <= size(wanted)) then
      if (all(extents == wanted(:size(extents)))) return
    end if
    o%problem = name // ' has the shape ' // trim(spelled(extents)) // ', and x has ' // &
                trim(spelled(wanted))
  end subroutine require_shape

  !> Sets the axes to sum, which must leave results of this shape.
  recursive subroutine choose_axes(o, results, dims)
    type(operands), intent(inout) :: o
    integer(c_size_t), intent(in) :: results(:)
    integer, intent(in), optional :: dims(:)
    integer(c_size_t), allocatable :: kept(:)
    logical :: is_summed(o%terms%rank)
    integer :: d

    if (o%problem /= '') return
    o%results = product(results)
    do d = 1, size(is_summed)
      is_summed(d) = d <= size(is_summed) - size(results)
      if (present(dims)) is_summed(d) = any(dims == d)
      if (is_summed(d)) o%axes = ibset(o%axes, size(is_summed) - d)
    end do
    if (present(dims)) then
      if (size(dims) /= count(is_summed)) then
        o%problem = 'dims must be different dimensions of x, and are ' // &
                    trim(spelled(int(dims, c_size_t)))
        return
      end if
    end if
    kept = pack(extents_of(o%terms), .not. is_summed)
    if (size(kept) == size(results)) then
      if (all(kept == results)) return
    end if
    o%problem = 'the results have the shape ' // trim(spelled(results)) // ', and x gives ' // &
                trim(spelled(kept))
  end subroutine choose_axes

  pure recursive function extents_of(view) result(extents)
    type(c_array), intent(in) :: view
    integer(c_size_t) :: extents(min(view%rank, 8))

    extents = view%extents(size(extents):1:-1)
  end function extents_of

  recursive function spelled(numbers) result(text)
    integer(c_size_t), intent(in) :: numbers(:)
    character(problem_length) :: text

    write (text, '(*(i0, :, ", "))') numbers(:min(size(numbers), 8))
    text = '(' // trim(text) // ')'
  end function spelled

  recursive subroutine check(status, problem)
    integer(c_int), intent(in) :: status
    character(problem_length), intent(out) :: problem

    problem = ''
    if (status /= 0) call fetch_error(problem)
  end subroutine check

  recursive subroutine fetch_error(problem)
    character(problem_length), intent(out) :: problem
    character(kind=c_char), pointer :: text(:)
    type(c_ptr) :: address
    integer :: i

    problem = ''
    address = c_error()
    if (.not. c_associated(address)) return
    call c_f_pointer(address, text, [problem_length])
    do i = 1, problem_length
      if (text(i) == c_null_char) exit
      problem(i:i) = text(i)
    end do
  end subroutine fetch_error

  recursive subroutine report(name, problem, stat, errmsg)
    character(*), intent(in) :: name, problem
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(problem_length) :: message

    if (present(stat)) stat = merge(0, 1, problem == '')
    if (problem == '') return
    message = name // ': ' // problem
    if (.not. present(stat)) error stop trim(message)
    if (present(errmsg)) errmsg = message
  end subroutine report

  ! A view takes the address of the first item, and of its neighbour along each dimension. It reads
  ! no item, so the array may be on a device.

  recursive function view_f64(x) result(view)
    real(c_double), intent(in), target :: x(..)
    type(c_array) :: view
    type(c_ptr) :: at(0:7)
    integer(c_ptrdiff_t) :: i(7)
    integer :: axis

    do axis = 0, last_probe(shape(x, c_ptrdiff_t))
      select rank (x)
      rank (0)
        at(axis) = c_loc(x)
      rank (1)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1)))
      rank (2)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2)))
      rank (3)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3)))
      rank (4)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4)))
      rank (5)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5)))
      rank (6)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5),i(6)))
      rank (7)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5),i(6),i(7)))
      end select
    end do
    view = described(type_f64, shape(x, c_ptrdiff_t), at)
  end function view_f64

  recursive function view_f32(x) result(view)
    real(c_float), intent(in), target :: x(..)
    type(c_array) :: view
    type(c_ptr) :: at(0:7)
    integer(c_ptrdiff_t) :: i(7)
    integer :: axis

    do axis = 0, last_probe(shape(x, c_ptrdiff_t))
      select rank (x)
      rank (0)
        at(axis) = c_loc(x)
      rank (1)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1)))
      rank (2)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2)))
      rank (3)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3)))
      rank (4)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4)))
      rank (5)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5)))
      rank (6)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5),i(6)))
      rank (7)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5),i(6),i(7)))
      end select
    end do
    view = described(type_f32, shape(x, c_ptrdiff_t), at)
  end function view_f32

  recursive function view_logical(x) result(view)
    logical, intent(in), target :: x(..)
    type(c_array) :: view
    type(c_ptr) :: at(0:7)
    integer(c_ptrdiff_t) :: i(7)
    integer :: axis

    do axis = 0, last_probe(shape(x, c_ptrdiff_t))
      select rank (x)
      rank (0)
        at(axis) = c_loc(x)
      rank (1)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1)))
      rank (2)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2)))
      rank (3)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3)))
      rank (4)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4)))
      rank (5)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5)))
      rank (6)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5),i(6)))
      rank (7)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5),i(6),i(7)))
      end select
    end do
    view = described(integer_type(storage_size(x)), shape(x, c_ptrdiff_t), at)
  end function view_logical

  recursive function view_integer(x) result(view)
    integer, intent(in), target :: x(..)
    type(c_array) :: view
    type(c_ptr) :: at(0:7)
    integer(c_ptrdiff_t) :: i(7)
    integer :: axis

    do axis = 0, last_probe(shape(x, c_ptrdiff_t))
      select rank (x)
      rank (0)
        at(axis) = c_loc(x)
      rank (1)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1)))
      rank (2)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2)))
      rank (3)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3)))
      rank (4)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4)))
      rank (5)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5)))
      rank (6)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5),i(6)))
      rank (7)
        i = probe(axis, lbound(x, kind=c_ptrdiff_t), shape(x, c_ptrdiff_t))
        at(axis) = c_loc(x(i(1),i(2),i(3),i(4),i(5),i(6),i(7)))
      end select
    end do
    view = described(integer_type(storage_size(x)), shape(x, c_ptrdiff_t), at)
  end function view_integer

  pure recursive function integer_type(bits) result(item_type)
    integer, intent(in) :: bits
    integer(c_int) :: item_type

    item_type = type_i8 + int(trailz(bits / 8), c_int)
  end function integer_type

  !> Below zero for an array that has no address to take.
  pure recursive function last_probe(extents) result(axis)
    integer(c_ptrdiff_t), intent(in) :: extents(:)
    integer :: axis

    axis = merge(size(extents), -1, all(extents > 0) .and. size(extents) <= 7)
  end function last_probe

  !> The lower bounds should all be 1, but gfortran 12 keeps those of an expression's temporary.
  pure recursive function probe(axis, lower, extents) result(subscripts)
    integer, intent(in) :: axis
    integer(c_ptrdiff_t), intent(in) :: lower(:), extents(:)
    integer(c_ptrdiff_t) :: subscripts(7)

    subscripts = 1
    subscripts(:size(lower)) = lower
    if (axis > 0) subscripts(axis) = lower(axis) + merge(1, 0, extents(axis) > 1)
  end function probe

  recursive function described(item_type, extents, at) result(view)
    integer(c_int), intent(in) :: item_type
    integer(c_ptrdiff_t), intent(in) :: extents(:)
    type(c_ptr), intent(in) :: at(0:)
    type(c_array) :: view
    integer :: d, n

    n = min(size(extents), 8)
    view%item_type = item_type
    view%rank = int(n, c_int)
    view%extents(:n) = extents(n:1:-1)
#ifdef __GFORTRAN__
    ! It gives the empty section n:n-2 the extent -1, which elsewhere means an assumed size.
    view%extents = max(view%extents, 0_c_size_t)
#endif
    if (last_probe(extents) >= 0) view%data = at(0)
    do d = 1, last_probe(extents)
      view%byte_strides(n + 1 - d) = transfer(at(d), 0_c_intptr_t) - transfer(at(0), 0_c_intptr_t)
    end do
  end function described

end module isofold
