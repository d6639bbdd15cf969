-- The legacy tables as a loader would leave them in DuckDB.
create schema raw;

create table raw.web_orders (order_id integer, customer_id integer, ordered_on date, amount decimal(12, 2));
insert into raw.web_orders values
    (1, 10, '2023-12-31', 15.00),
    (2, 10, '2024-01-02', 40.00),
    (3, 99, '2024-01-02', 1.00),
    (4, null, '2024-01-03', 22.50);

create table raw.store_orders (receipt_no integer, customer_id integer, sold_on date, total decimal(12, 2), status varchar);
insert into raw.store_orders values
    (501, 11, '2024-01-02', 80.00, 'PAID'),
    (502, 11, '2024-01-03', 12.00, 'cancelled'),
    (503, 99, '2024-01-03', 1.00, 'paid');

create table raw.test_accounts (customer_id integer);
insert into raw.test_accounts values (99), (99), (null);
